/* versions.c - notices unrelated functions that have a version and the name of an export. Only then does it
 * look at what objects import. */
#include "lib/loader/versions.h"

#include "lib/loader/exports.h"
#include "lib/loader/namesakes.h"
#include "lib/process/lookup.h"

#include <string.h>

struct search {
	const char *name;
	struct version version;
	const struct image *caller;
	uintptr_t address;
};

static bool has_seen_namesake;

static void look_for_namesakes(struct slots_object *object, enum slots_occasion occasion)
{
	(void)occasion;
	if (has_seen_namesake || !dynamic_value(&object->image, DT_VERDEF) ||
	    namesakes_is_glibc(object->name))
		return;

	struct link_map map = lookup_object_of(&object->image);

	map.l_name = (char *)object->name;
	for (unsigned i = 0; i < exports_object_count; i++)
		for (const struct exported *entry = exports_objects[i].table; entry->name; entry++)
			has_seen_namesake |= lookup_in(&map, entry->name).object &&
					     !namesakes_is_the_usual(entry->name, &map);
}

/* The loader does not show a plugin's scope. It has what was loaded with the program, the plugin itself and
 * the library that this was linked with, and those come in that order. */
static bool is_in_scope(const struct search *search, const struct image *image, const char *path)
{
	const char *file = search->version.file;

	for (const struct link_map *map = NULL; (map = lookup_object_after(map));)
		if (map->l_ld == lookup_object_of(image).l_ld)
			return true;
	return file ? dynamic_goes_by(image, path, file) : image->segments == search->caller->segments;
}

static int find_version(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct search *search = argument;
	struct image image = image_of(info);

	(void)size;
	if (!dynamic_value(&image, DT_VERDEF) || !is_in_scope(search, &image, info->dlpi_name))
		return 0;

	struct symbol_table table = dynamic_symbols(&image);

	for (const ElfW(Sym) *s = table.entries; s < table.entries + table.count && !search->address; s++) {
		if (s->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(s->st_info) == STT_TLS ||
		    strcmp(table.names + s->st_name, search->name) != 0)
			continue;

		const char *version = dynamic_version(&image, &table, s).name;

		if (version && !strcmp(version, search->version.name))
			search->address = (uintptr_t)lookup_address(image.bias, s);
	}
	return search->address != 0;
}

static void rebind(const struct import *import, void *argument)
{
	struct slots_object *object = argument;
	uintptr_t *slot = (uintptr_t *)(object->image.bias + import->relocation->r_offset);

	if (import->is_copy || *import->name == '_' || !exports_have(import->name) ||
	    !image_readable(&object->image, (uintptr_t)slot) ||
	    !(exports_own_address(*slot) || slots_may_be_unbound(object, import, *slot)))
		return;

	struct symbol_table table = dynamic_symbols(&object->image);
	struct search search = { import->name,
				 .version = dynamic_version(&object->image, &table, import->symbol),
				 .caller = &object->image };

	/* An export that leads elsewhere than to glibc leads to a definition that the loader would accept
	 * too. */
	const struct link_map *next = lookup_next(import->name).object;

	if (!search.version.name || text_starts_with(search.version.name, "GLIBC_") ||
	    (next && !namesakes_is_glibc(next->l_name)) || exports_are_preempted(import->name))
		return;
	dl_iterate_phdr(find_version, &search);
	if (search.address && slots_make_writable(object, (uintptr_t)slot))
		*slot = search.address;
}

static void rebind_object(struct slots_object *object, enum slots_occasion occasion)
{
	(void)occasion;
	if (has_seen_namesake)
		dynamic_visit_imports(&object->image, true, rebind, object);
}

void versions_rebind(enum slots_occasion occasion)
{
	static unsigned long long loads_examined, loads_rebound;

	slots_visit_new(&loads_examined, occasion, look_for_namesakes);
	slots_visit_new(&loads_rebound, occasion, rebind_object);
}
