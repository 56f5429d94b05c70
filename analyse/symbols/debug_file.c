/* debug_file.c - finds an object's separate debug file, and rejects those of another build. */
#include "analyse/symbols/object_frames.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/* The width of this type differs between releases of libbfd. */
typedef typeof(bfd_calc_gnu_debuglink_crc32(0, NULL, 0)) checksum_t;

/* A debug file must have this build id or, if that is unknown, the checksum from .gnu_debuglink. */
struct debug_search {
	struct object_frames *group;
	const char *build_id; /* empty if unknown */
	char *link_name;      /* from .gnu_debuglink, or NULL */
	checksum_t checksum;
	const char *binary_path, *binary_folder;
};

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

static bool has_symbols(const struct binary *binary)
{
	return binary->bfd && bfd_get_symtab_upper_bound(binary->bfd) > (long)sizeof(void *);
}

/* Returns NULL, or why the file does not belong to the binary. */
static const char *find_mismatch(const struct debug_search *search, const struct binary *file,
				 const char *path)
{
	if (*search->build_id)
		return strcasecmp(search->build_id, file->build_id)
			       ? locate_other_build(file->build_id, search->build_id,
						    search->group->profile->strings)
			       : NULL;
	if (!search->link_name)
		return "cannot be checked without a build id or a .gnu_debuglink";
	return has_checksum(path, search->checksum) ? NULL
						    : "lacks the checksum in the binary's .gnu_debuglink";
}

/* Makes the file group->debug if it fits and adds something. A file with symbols alone is kept only until one
 * with both turns up. Returns true once that has. */
static bool try_file(const struct debug_search *search, const char *path)
{
	struct object_frames *group = search->group;
	struct binary file;
	struct stat status;

	if (!path || stat(path, &status) != 0 || S_ISDIR(status.st_mode) ||
	    (group->binary.bfd && locate_real_path(path, group->profile->strings) == search->binary_path))
		return false;
	const char *reason = binary_open(&file, path) ? find_mismatch(search, &file, path)
			     : errno == ENOEXEC       ? "is not an ELF file"
						      : "cannot be read";
	/* A copy of the stripped binary has the same build id, and may have the same name. */
	if (!reason && !has_symbols(&file) && !binary_has_dwarf(&file))
		reason = "has no symbols";
	if (reason)
		locate_refuse(group, path, reason);
	if (reason || (group->debug.bfd && !(binary_has_dwarf(&file) && has_symbols(&file)))) {
		binary_close(&file);
		return false;
	}
	binary_close(&group->debug);
	group->debug = file;
	return binary_has_dwarf(&file);
}

static bool search_folder(const struct debug_search *search, const char *folder)
{
	struct strings *strings = search->group->profile->strings;
	const char *id = search->build_id;
	const char *name =
		search->link_name ?: strings_format(strings, "%s.debug", path_base(search->binary_path));

	return (build_id_is_valid(id) &&
		try_file(search,
			 strings_format(strings, "%s/.build-id/%.2s/%s.debug", folder, id, id + 2))) ||
	       try_file(search, strings_format(strings, "%s/%s", folder, name)) ||
	       try_file(search, strings_format(strings, "%s/%s/%s", folder, search->binary_folder, name));
}

static bool search_disk(const struct debug_search *search, const struct symbol_options *options)
{
	const char *usual_folders[] = { search->binary_folder,
					strings_format(search->group->profile->strings, "%s/.debug",
						       search->binary_folder),
					SYSTEM_DEBUG_FOLDER };
	bool found = false;

	for (uint32_t i = 0; i < options->folders.count; i++)
		if (search_folder(search, options->folders.items[i]))
			return true;
	for (size_t i = 0; i < LENGTH(usual_folders); i++)
		if (search_folder(search, usual_folders[i]))
			return true;

	path_list paths = build_id_index_find(search->group->index, search->build_id);
	for (uint32_t i = 0; !found && i < paths.count; i++)
		found = try_file(search, paths.items[i]);
	array_free(&paths);
	return found;
}

static void warn_of_refusals(const struct object_frames *group)
{
	const char *list = group->refusals[0];

	for (uint32_t i = 1; i < group->refusal_count; i++)
		list = strings_format(group->profile->strings, "%s; nor %s", list, group->refusals[i]);
	profile_warn_locally(group->profile, "%s cannot take its %s from %s.", group->object->path,
			     has_symbols(&group->binary) ? "source lines" : "names", list);
}

void debug_file_locate(struct object_frames *group, const struct symbol_options *options)
{
	const struct binary *binary = &group->binary;
	struct strings *strings = group->profile->strings;
	const char *path =
		locate_real_path(binary->bfd ? bfd_get_filename(binary->bfd) : group->object->path, strings);
	struct debug_search search = {
		.group = group,
		.build_id = binary->bfd ? binary->build_id : group->object->build_id ?: "",
		.binary_path = path,
		.binary_folder = path_base(path) > path
					 ? strings_format(strings, "%.*s", (int)(path_base(path) - path - 1), path)
					 : ".",
	};

	if (binary_has_dwarf(binary))
		return;
	if (binary->bfd) {
		group->refusal_count = 0; /* the binary was found, so its other candidates do not matter */
		search.link_name = bfd_get_debug_link_info(binary->bfd, &search.checksum);
	}
	const bool needs_more = !search_disk(&search, options) &&
				(options->lines || (!has_symbols(binary) && !group->debug.bfd));
	if (needs_more)
		try_file(&search, debuginfod_fetch(group->servers, DEBUGINFOD_DEBUG_FILE, search.build_id));
	free(search.link_name);
	if (needs_more && !binary_has_dwarf(&group->debug) && group->refusal_count)
		warn_of_refusals(group);

	const char *problem = group->debug.bfd ? NULL : mini_debug_open(binary, &group->debug);
	if (problem)
		profile_warn_locally(group->profile, "%s %s.", group->object->path, problem);
}

static bool has_build_id(const char *path, const char *build_id)
{
	struct binary file = { 0 };
	const bool matches = path && binary_open(&file, path) && !strcasecmp(file.build_id, build_id);

	binary_close(&file);
	return matches;
}

const char *debug_file_locate_shared(const struct object_frames *group, const char *referrer,
				     const char *name, const char *build_id)
{
	struct strings *strings = group->profile->strings;
	const char *path =
		*name == '/' ? strings_intern(strings, name) : locate_beside(referrer, name, strings);

	if (!build_id_is_valid(build_id))
		return NULL;
	if (has_build_id(path, build_id))
		return path;

	path_list paths = build_id_index_find(group->index, build_id);
	*array_push(&paths) = strings_format(strings, SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug",
					     build_id, build_id + 2);
	path = NULL;
	for (uint32_t i = 0; !path && i < paths.count; i++)
		path = has_build_id(paths.items[i], build_id) ? paths.items[i] : NULL;
	array_free(&paths);
	if (path)
		return path;
	path = debuginfod_fetch(group->servers, DEBUGINFOD_DEBUG_FILE, build_id);
	return has_build_id(path, build_id) ? path : NULL;
}
