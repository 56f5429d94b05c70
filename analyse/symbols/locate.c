/* locate.c - finds an object's ELF file and its debug file on disk, and rejects those of another build. */
#include "analyse/symbols/object_frames.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

bool object_is_identified(const struct object *object)
{
	return object->build_id || (object->size != ABSENT && object->mtime_ns != ABSENT);
}

static const char *open_matching(const struct object *object, const char *path, struct binary *binary)
{
	if (!binary_open(binary, path))
		return errno == ENOENT    ? "is missing"
		       : errno == ENOEXEC ? "is not an ELF file"
					  : "cannot be read";
	if (object->build_id ? !strcasecmp(object->build_id, binary->build_id)
			     : !object_is_identified(object) ||
				       (object->size == binary->size && object->mtime_ns == binary->mtime_ns))
		return NULL;
	binary_close(binary);
	return "has changed since the run";
}

const char *locate_binary(const struct object *object, const struct symbol_options *options,
			  struct strings *strings, struct binary *binary)
{
	for (uint32_t i = 0; i < options->folders.count; i++) {
		const char *tails[] = { object->path, path_base(object->path) };

		for (size_t k = 0; k < LENGTH(tails); k++)
			if (!open_matching(
				    object,
				    strings_format(strings, "%s/%s", options->folders.items[i], tails[k]),
				    binary))
				return NULL;
	}
	return open_matching(object, object->path, binary);
}

/* The width of this type differs between releases of libbfd. */
typedef typeof(bfd_calc_gnu_debuglink_crc32(0, NULL, 0)) checksum_t;

static bool has_checksum(const char *path, checksum_t wanted)
{
	FILE *file = fopen(path, "rbe");
	unsigned char block[16384];
	checksum_t sum = 0;

	if (!file)
		return false;
	for (size_t got; (got = fread(block, 1, sizeof(block), file));)
		sum = bfd_calc_gnu_debuglink_crc32(sum, block, got);
	fclose(file);
	return sum == wanted;
}

/* A debug file must have this build id or, if that is unknown, the checksum from .gnu_debuglink. */
struct debug_link {
	const char *build_id; /* empty if unknown */
	char *name;           /* from .gnu_debuglink, or NULL */
	checksum_t checksum;
};

static bool open_debug(const struct debug_link *link, const char *path, struct binary *debug)
{
	if (!binary_open(debug, path))
		return false;
	/* The stripped binary has the same build id and may have the same name, so a debug file must also
	 * have symbols. */
	bool has_symbols = bfd_get_symtab_upper_bound(debug->bfd) > (long)sizeof(void *);
	if (has_symbols && (*link->build_id ? !strcasecmp(link->build_id, debug->build_id)
					    : link->name && has_checksum(path, link->checksum)))
		return true;
	binary_close(debug);
	return false;
}

static bool search_folder(const struct debug_link *link, const char *folder, const char *binary_folder,
			  const char *base, struct strings *strings, struct binary *debug)
{
	const char *id = link->build_id, *name = link->name ?: strings_format(strings, "%s.debug", base);

	return (strlen(id) > 2 && !strchr(id, '/') &&
		open_debug(link, strings_format(strings, "%s/.build-id/%.2s/%s.debug", folder, id, id + 2),
			   debug)) ||
	       open_debug(link, strings_format(strings, "%s/%s", folder, name), debug) ||
	       open_debug(link, strings_format(strings, "%s/%s/%s", folder, binary_folder, name), debug);
}

void locate_debug_file(const struct object *object, const struct binary *binary,
		       const struct symbol_options *options, struct strings *strings, struct binary *debug)
{
	struct debug_link link = { .build_id = binary->bfd ? binary->build_id : object->build_id ?: "" };
	const char *path =
		locate_real_path(binary->bfd ? bfd_get_filename(binary->bfd) : object->path, strings);
	const char *base = path_base(path),
		   *binary_folder = strings_format(strings, "%.*s.", (int)(base - path), path);
	bool found = false;

	*debug = (struct binary){ 0 };
	if (binary_has_section(binary, ".debug_info"))
		return;
	if (binary->bfd)
		link.name = bfd_get_debug_link_info(binary->bfd, &link.checksum);
	for (uint32_t i = 0; !found && i < options->folders.count; i++)
		found = search_folder(&link, options->folders.items[i], binary_folder, base, strings, debug);

	const char *usual_folders[] = { binary_folder, strings_format(strings, "%s/.debug", binary_folder),
					SYSTEM_DEBUG_FOLDER };
	for (size_t i = 0; !found && i < LENGTH(usual_folders); i++)
		found = search_folder(&link, usual_folders[i], binary_folder, base, strings, debug);
	free(link.name);
}

const char *locate_real_path(const char *path, struct strings *strings)
{
	const char *folders = *path && !strchr(path, '/') ? getenv("PATH") : NULL;

	while (folders && *folders) {
		size_t length = strcspn(folders, ":");
		const char *candidate = strings_format(strings, "%.*s/%s", length ? (int)length : 1,
						       length ? folders : ".", path);
		struct stat file;

		folders += length + (folders[length] == ':');
		if (stat(candidate, &file) == 0 && S_ISREG(file.st_mode)) {
			path = candidate;
			break;
		}
	}
	char *real = realpath(path, NULL);
	path = strings_intern(strings, real ?: path);
	free(real);
	return path;
}
