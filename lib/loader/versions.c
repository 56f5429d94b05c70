/* versions.c - notices unrelated functions that have a version and the name of an export. Only then does it
 * look at what objects import. */
#include "lib/loader/versions.h"

#include "lib/loader/exports.h"
#include "lib/loader/namesakes.h"
#include "lib/process/lookup.h"

#include <string.h>

struct search {
	const char *name, *version;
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

static int find_version(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct search *search = argument;
	struct image image = image_of(info);
	struct symbol_table table =
		dynamic_value(&image, DT_VERDEF) ? dynamic_symbols(&image) : (struct symbol_table){ 0 };

	(void)size;
	for (size_t i = 0; i < table.count && !search->address; i++) {
		const ElfW(Sym) *symbol = &table.entries[i];
		const char *version = symbol->st_shndx != SHN_UNDEF &&
						      ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
						      !strcmp(table.names + symbol->st_name, search->name)
					      ? dynamic_version(&image, &table, symbol)
					      : NULL;

		if (version && !strcmp(version, search->version))
			search->address = image.bias + symbol->st_value;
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
				 .version = dynamic_version(&object->image, &table, import->symbol) };

	/* An export that leads elsewhere than to glibc leads to a definition that the loader would accept
	 * too. */
	const struct link_map *next = lookup_next(import->name).object;

	if (!search.version || text_starts_with(search.version, "GLIBC_") ||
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
