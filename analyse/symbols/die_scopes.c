#include "analyse/symbols/die_scopes.h"

#include <dwarf.h>

static bool is_scope(Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_module:
	case DW_TAG_namespace:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_subprogram:
	case DW_TAG_inlined_subroutine:
	case DW_TAG_entry_point:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_with_stmt:
		return true;
	default:
		return false;
	}
}

static void list_scopes(struct unit_scopes *unit, Dwarf_Die *root)
{
	ARRAY(Dwarf_Die) ancestors = { 0 };
	uint32_t open = NO_INDEX;
	Dwarf_Die die, next;

	for (bool found = dwarf_child(root, &die) == 0; found; die = next) {
		const uint64_t address = (uintptr_t)die.addr;

		if (is_scope(&die) && dwarf_child(&die, &next) == 0) {
			*array_push(&unit->scopes) = (struct die_scope){ address, address, open };
			open = unit->scopes.count - 1;
			*array_push(&ancestors) = die;
			continue;
		}
		while (!(found = dwarf_siblingof(&die, &next) == 0) && ancestors.count) {
			die = ancestors.items[--ancestors.count];
			unit->scopes.items[open].last = address;
			open = unit->scopes.items[open].outer;
		}
	}
	array_free(&ancestors);
}

bool die_scopes_outer(struct die_scopes *index, Dwarf_Die *die, Dwarf_Die *outer)
{
	const uint32_t known = index->units.count;
	struct unit_scopes *unit = table_entry(&index->units, &(struct unit_scopes){ .unit = die->cu },
					       offsetof(struct unit_scopes, scopes));
	const uint64_t address = (uintptr_t)die->addr;
	Dwarf_Die root;

	if (index->units.count > known && dwarf_diecu(die, &root, NULL, NULL))
		list_scopes(unit, &root);
	uint32_t scope = COUNT_UP_TO(unit->scopes.items, unit->scopes.count, address, address - 1) - 1;
	while (scope != NO_INDEX && unit->scopes.items[scope].last < address)
		scope = unit->scopes.items[scope].outer;
	return scope != NO_INDEX &&
	       dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu),
				  (void *)(uintptr_t)unit->scopes.items[scope].address, outer);
}

void die_scopes_free(struct die_scopes *index)
{
	for (uint32_t i = 0; i < index->units.count; i++)
		array_free(&index->units.items[i].scopes);
	table_free(&index->units);
}
