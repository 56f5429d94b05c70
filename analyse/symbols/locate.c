/* locate.c - finds an object's ELF file, and rejects those of another build. */
#include "analyse/symbols/object_frames.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum wealth { NO_FILE, NO_CODE, ONLY_CODE, WITH_SYMBOLS, WITH_DWARF };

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
			     : !object_is_identified(object) || content_matches(object, binary))
		return NULL;
	binary_close(binary);
	return "has changed since the run";
}

void locate_refuse(struct object_frames *group, const char *path, const char *reason)
{
	const char *text = strings_format(group->profile->strings, "%s, which %s", path, reason);

	for (uint32_t i = 0; i < group->refusal_count; i++)
		if (group->refusals[i] == text)
			return;
	if (group->refusal_count < LENGTH(group->refusals))
		group->refusals[group->refusal_count++] = text;
}

const char *locate_other_build(const char *found_id, const char *wanted_id, struct strings *strings)
{
	return *found_id ? strings_format(strings, "has the build id %s instead of %s", found_id, wanted_id)
			 : strings_format(strings, "lacks the build id %s", wanted_id);
}

/* Opens a file that may be a copy of the object's, or records why it is none. */
static bool open_copy(struct object_frames *group, const struct object *object, const char *path)
{
	const char *reason = open_matching(object, path, &group->binary);
	struct binary other;
	struct stat file;

	if (!reason || stat(path, &file) != 0 || S_ISDIR(file.st_mode))
		return !reason;
	if (binary_open(&other, path))
		reason = object->build_id             ? locate_other_build(other.build_id, object->build_id,
									   group->profile->strings)
			 : other.size != object->size ? "differs in size from the file that ran"
						      : "differs in time or content from the file that ran";
	binary_close(&other);
	locate_refuse(group, path, reason);
	return false;
}

/* Files of one build differ in how much has been stripped. A debug file has no code. */
static enum wealth wealth(const struct binary *binary)
{
	if (!binary->bfd)
		return NO_FILE;
	if (!binary_has_section(binary, ".text"))
		return NO_CODE;
	if (binary_has_dwarf(binary))
		return WITH_DWARF;
	return bfd_get_symtab_upper_bound(binary->bfd) > (long)sizeof(asymbol *) ? WITH_SYMBOLS : ONLY_CODE;
}

/* Keeps the better of *best and the file that has just been opened. */
static void keep_better(struct binary *best, struct binary *opened)
{
	bool is_better = wealth(opened) > wealth(best);

	binary_close(is_better ? best : opened);
	if (is_better)
		*best = *opened;
	opened->bfd = NULL;
}

static bool is_good_enough(const struct object *object, const struct binary *best)
{
	return object->build_id ? wealth(best) == WITH_DWARF : best->bfd != NULL;
}

const char *locate_binary(struct object_frames *group, const struct object *object,
			  const struct symbol_options *options)
{
	struct binary best = { 0 };
	const char *problem = NULL;

	for (uint32_t i = 0; i < options->folders.count; i++) {
		const char *tails[] = { object->path + (*object->path == '/'), path_base(object->path) };

		for (size_t k = 0; k < LENGTH(tails) && !is_good_enough(object, &best); k++)
			if (open_copy(group, object,
				      strings_format(group->profile->strings, "%s/%s",
						     options->folders.items[i], tails[k])))
				keep_better(&best, &group->binary);
	}
	if (!is_good_enough(object, &best) &&
	    !(problem = open_matching(object, object->path, &group->binary)))
		keep_better(&best, &group->binary);
	group->binary = best;
	return best.bfd ? NULL : problem;
}

bool locate_binary_by_build_id(struct object_frames *group)
{
	path_list paths = build_id_index_find(group->index, group->object->build_id);

	/* A debug file has the same build id, but no code. */
	for (uint32_t i = 0; !group->binary.bfd && i < paths.count; i++)
		if (open_copy(group, group->object, paths.items[i]) &&
		    !binary_has_section(&group->binary, ".text"))
			binary_close(&group->binary);
	array_free(&paths);

	const char *fetched = group->binary.bfd ? NULL
						: debuginfod_fetch(group->servers, DEBUGINFOD_BINARY,
								   group->object->build_id);
	return fetched ? open_copy(group, group->object, fetched) : group->binary.bfd != NULL;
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

const char *locate_beside(const char *path, const char *name, struct strings *strings)
{
	path = locate_real_path(path, strings);
	return strings_format(strings, "%.*s%s", (int)(path_base(path) - path), path, name);
}
