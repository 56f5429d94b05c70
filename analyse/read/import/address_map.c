#include "analyse/read/import/address_map.h"

#include <errno.h>
#include <string.h>

#include "analyse/symbols/binary.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const char *intern_part(struct import *import, const char *text, size_t length)
{
	return strings_format(import->profile->strings, "%.*s", (int)length, text);
}

static struct path_variable *variable_at(struct address_map *map, struct import *import, const char *name)
{
	struct path_variable variable = { intern_part(import, name, strspn(name, NAME_CHARACTERS)), NULL };

	return table_entry(&map->variables, &variable, sizeof(variable.name));
}

/* After a line such as "build=/opt", a path may start with $build. */
static const char *expand(struct address_map *map, struct import *import, const char *path)
{
	const struct path_variable *variable = *path == '$' ? variable_at(map, import, path + 1) : NULL;

	return variable && variable->value ? strings_format(import->profile->strings, "%s%s", variable->value,
							    path + 1 + strlen(variable->name))
					   : path;
}

/* In a copy of /proc/self/maps, the range is followed by " MODE OFFSET DEVICE INODE PATH". */
static uint32_t take_full_form(struct address_map *map, struct import *import, const char *at,
			       uint64_t *offset)
{
	uint64_t unused;

	at += strspn(at, " \t");
	at += strcspn(at, " \t");
	if (!import_take(&at, "", 16, offset) || !import_take(&at, "", 16, &unused) ||
	    !import_take(&at, ":", 16, &unused) || !import_take(&at, "", 10, &unused))
		return 0;
	return import_object(import, expand(map, import, at + strspn(at, " \t")), NULL);
}

/* In the brief form, the range is followed by ": PATH [(@OFFSET)] [BUILD-ID]". */
static uint32_t take_brief_form(struct address_map *map, struct import *import, const char *at,
				uint64_t *offset)
{
	at += strspn(at, ": \t");
	const char *path = intern_part(import, at, strcspn(at, " \t"));

	at += strlen(path);
	if (import_take(&at, "(@", 16, offset))
		import_skip(&at, ")");
	return import_object(import, expand(map, import, path), at + strspn(at, " \t"));
}

void address_map_read_line(struct address_map *map, struct import *import, const char *line)
{
	const char *at = line + strspn(line, " \t"), *after_name = at + strspn(at, NAME_CHARACTERS);
	struct address_range range;
	uint64_t offset = 0;

	if (*after_name == '=') {
		variable_at(map, import, at)->value =
			strings_intern(import->profile->strings, after_name + 1);
		return;
	}
	if (!import_take(&at, "", 16, &range.start) || !import_take(&at, "-", 16, &range.end))
		return;
	range.object = (*at == ':' ? take_brief_form : take_full_form)(map, import, at, &offset);
	if (!range.object)
		return;
	const struct address_range *last =
		map->ranges.count ? &map->ranges.items[map->ranges.count - 1] : NULL;
	/* Several segments of an object can have file offset 0, if they share its first page. So the base is
	 * taken from the first of a run of mappings with one path. */
	range.base = last && last->object == range.object ? last->base : range.start - offset;
	*array_push(&map->ranges) = range;
}

int address_map_assume_program(struct address_map *map, struct import *import, struct error *err)
{
	const char *path = import->options->binary;
	struct binary binary;

	if (!path) {
		profile_warn(
			import->profile,
			"%s has no list of libraries, so its addresses have no names; give the program that "
			"wrote it with --binary.",
			import->input->name);
		return 0;
	}
	if (!binary_open(&binary, path))
		return error_set(err, "cannot use %s: %s", path,
				 errno == ENOEXEC ? "not an ELF file" : strerror(errno));
	struct address_range range = { .start = binary_base(&binary), .base = binary_base(&binary) };
	for (const asection *section = binary.bfd->sections; section; section = section->next)
		if ((section->flags & SEC_CODE) && section->vma + section->size > range.end)
			range.end = section->vma + section->size;
	binary_close(&binary);
	/* Only a position-independent program is linked for address 0. */
	if (!range.base) {
		profile_warn(
			import->profile,
			"%s has no list of libraries, and %s is loaded at another address in each run, so "
			"the addresses have no names; link it with -no-pie.",
			import->input->name, path);
		return 0;
	}
	range.object = input_object(import->profile, path);
	*array_push(&map->ranges) = range;
	return 0;
}

struct frame address_map_frame(const struct address_map *map, struct import *import, uint64_t address)
{
	uint32_t below = COUNT_UP_TO(map->ranges.items, map->ranges.count, start, address);
	const struct address_range *range =
		below && address < map->ranges.items[below - 1].end ? &map->ranges.items[below - 1] : NULL;
	struct frame frame =
		import_frame(import, NULL, range ? range->object : 0, address - (range ? range->base : 0));

	frame.resolved = !range;
	return frame;
}

void address_map_free(struct address_map *map)
{
	array_free(&map->ranges);
	table_free(&map->variables);
}
