#include "analyse/model/path_groups.h"

#include <ctype.h>
#include <string.h>

/* ipp-dump(5) states the levels. Each one after BY_FOLDER keeps one folder less, down to none. */
enum { EXACT, BY_NAME_PATTERN, BY_PATH_PATTERN, BY_FOLDER, ALL_AS_ONE = PATH_LAST_LEVEL };

/* Returns where an extension such as .h5 or .mp4 starts, whose digit numbers nothing, or else the end. */
static const char *kept_extension(const char *path)
{
	const char *dot = strrchr(path, '.'), *end = path + strlen(path), *at = dot ? dot + 1 : end;

	while (isalpha((unsigned char)*at))
		at++;
	return dot && at > dot + 1 && isdigit((unsigned char)*at) && !at[1] ? dot : end;
}

/* The pattern has room for the path and two more characters. */
static void write_pattern(char *pattern, const char *path, uint32_t level)
{
	const char *base = path_base(path), *start = level == BY_NAME_PATTERN ? base : path;
	const char *end = level >= BY_FOLDER ? base : kept_extension(path);
	uint32_t slashes = level > BY_FOLDER ? ALL_AS_ONE - level : UINT32_MAX;
	const char *at = path;

	for (; at < end && slashes; at++) {
		if (at < start || (!isdigit((unsigned char)*at) && *at != '*'))
			*pattern++ = *at;
		else if (pattern[-1] != '*') /* the path starts with a slash */
			*pattern++ = '*';
		slashes -= *at == '/';
	}
	stpcpy(pattern, level >= BY_FOLDER ? "*" : at);
}

static const char *group_name(const char *path, uint32_t level, struct strings *strings)
{
	if (level == ALL_AS_ONE)
		return strings_intern(strings, "*");
	if (level == EXACT || *path != '/')
		return strings_intern(strings, path);
	char *pattern = allocate(strlen(path) + 2, 1);
	write_pattern(pattern, path, level);
	const char *name = strings_intern(strings, pattern);
	free(pattern);
	return name;
}

void path_groups_raise(struct path_groups *groups, uint32_t level, struct strings *strings)
{
	while (groups->level < level || groups->distinct.count > PATHS_MOST) {
		groups->level++;
		table_free(&groups->distinct);
		groups->distinct = (typeof(groups->distinct)){ 0 };
		for (uint32_t i = 0; i < groups->names.count; i++) {
			struct numbered_path path = {
				group_name(groups->names.items[i], groups->level, strings), i + 1
			};

			groups->names.items[i] =
				table_entry(&groups->distinct, &path, sizeof(path.name))->name;
		}
	}
}

uint32_t path_groups_add(struct path_groups *groups, const char *path, struct strings *strings)
{
	if (!path || !*path)
		return 0;
	struct numbered_path fresh = { group_name(path, groups->level, strings), groups->names.count + 1 };
	uint32_t number = table_entry(&groups->distinct, &fresh, sizeof(fresh.name))->number;
	if (number == fresh.number)
		*array_push(&groups->names) = fresh.name;
	path_groups_raise(groups, EXACT, strings);
	return number;
}

const char *path_groups_sentence(const struct path_groups *groups, struct strings *strings)
{
	if (groups->level == EXACT)
		return NULL;
	return strings_format(strings,
			      PATH_GROUPS_NOTE_START
			      "%d files, so they are grouped: * stands for %s. The dumps of "
			      "fewer processes tell more of them apart.",
			      PATHS_MOST, groups->level < BY_FOLDER ? "any number" : "any number or file");
}

void path_groups_free(struct path_groups *groups)
{
	array_free(&groups->names);
	table_free(&groups->distinct);
}
