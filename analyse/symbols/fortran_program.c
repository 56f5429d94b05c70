/* fortran_program.c - finds the name in a Fortran PROGRAM statement. Compilers give that code a fixed symbol,
 * and keep the name only in DWARF. */
#include "analyse/symbols/dwarf_file.h"

#include <dwarf.h>
#include <string.h>

#include "analyse/base/demangle.h"

#define MAIN_SYMBOL "MAIN__"

static bool is_main_program(const struct object_frames *group, uint32_t i)
{
	const char *name = object_frames_at(group, i)->name;

	return name && string_starts(name, MAIN_SYMBOL) &&
	       !strcmp(without_clone_suffix(name, group->profile->strings), MAIN_SYMBOL);
}

static const char *name_in_unit(Dwarf_Die root)
{
	Dwarf_Attribute attribute;
	Dwarf_Word convention;
	Dwarf_Die die;

	for (int rc = dwarf_child(&root, &die); rc == 0; rc = dwarf_siblingof(&die, &die))
		if (dwarf_tag(&die) == DW_TAG_subprogram &&
		    (dwarf_hasattr_integrate(&die, DW_AT_main_subprogram) ||
		     (dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_calling_convention, &attribute),
				      &convention) == 0 &&
		      convention == DW_CC_program)))
			return dwarf_diename(&die);
	return NULL;
}

static const char *find_name(struct object_frames *group, uint64_t address)
{
	struct dwarf_file file;
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	const char *name = NULL;

	dwarf_file_open(&file, group);
	while (!name && file.main.dwarf &&
	       dwarf_get_units(file.main.dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
		if (dwarf_haspc(&die, address) > 0)
			name = strings_intern(group->profile->strings,
					      name_in_unit(split_units_root(&file, &die)));
	dwarf_file_close(&file);
	return name;
}

void fortran_program_find(struct object_frames *group, const struct frame_address *addresses)
{
	uint32_t i = 0;

	while (i < group->count && !is_main_program(group, i))
		i++;
	const char *name = i < group->count ? find_name(group, addresses[i].address) : NULL;

	/* A program without a PROGRAM statement has its symbol for a name. */
	for (; name && strcmp(name, MAIN_SYMBOL) != 0 && i < group->count; i++)
		if (is_main_program(group, i))
			object_frames_at(group, i)->program = name;
}
