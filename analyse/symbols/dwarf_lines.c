/* dwarf_lines.c - finds source lines and inlined functions in DWARF. It walks each compilation unit once, and
 * looks all of the addresses in it up together. It uses libdw rather than libbfd. With DWARF 5, libbfd 2.40
 * gives some addresses the wrong file, and finds none of the functions that clang inlined. */
#include "analyse/symbols/object_frames.h"

#include <dwarf.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/symbols/dwarf_file.h"
#include "analyse/symbols/inlined_names.h"

/* An inlined function, and where it was called. */
struct inlined_call {
	Dwarf_Die die;
	const char *source;
	uint32_t line;
	uint32_t outer; /* the index of the call that contains this one, or 0 */
};

struct address_match {
	uint32_t unit; /* the number of the first compilation unit that covers the address, or 0 */
	uint32_t call; /* the index of the innermost inlined call at the address, or 0 */
};

struct dwarf_search {
	struct profile *profile;
	struct dwarf_file file;
	const struct frame_address *addresses;
	struct address_match *matches; /* by address */
	uint32_t count;
	ARRAY(uint32_t) covered;          /* the result of find_covered() */
	ARRAY(struct inlined_call) calls; /* item 0 stands for none */
	struct inlined_names names;

	/* The compilation unit that is being searched. They are numbered from 1. */
	uint32_t unit;
	Dwarf_Die unit_die;
};

/* Leaves in search->covered the indexes of the addresses that lie in the DIE's ranges. */
static void find_covered(struct dwarf_search *search, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	search->covered.count = 0;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
		/* Linkers set the ranges of discarded code to start at 0 or 1, so those are skipped. */
		uint32_t i = start > 1 ? COUNT_UP_TO(search->addresses, search->count, address, start - 1)
				       : search->count;

		for (; i < search->count && search->addresses[i].address < end; i++)
			*array_push(&search->covered) = i;
	}
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool number_attribute(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static const char *source_path(struct dwarf_search *search, const char *file)
{
	const char *folder = file && *file != '/' ? text_attribute(&search->unit_die, DW_AT_comp_dir) : NULL;

	/* A relative DW_AT_comp_dir, as from -ffile-prefix-map, is already part of the file's name. */
	return folder && *folder == '/' ? strings_format(search->profile->strings, "%s/%s", folder, file)
					: strings_intern(search->profile->strings, file);
}

static struct inlined_call describe_call(struct dwarf_search *search, Dwarf_Die *die)
{
	struct inlined_call call = { .die = *die };
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (number_attribute(die, DW_AT_call_file, &file) && number_attribute(die, DW_AT_call_line, &line) &&
	    line && dwarf_getsrcfiles(&search->unit_die, &files, NULL) == 0) {
		call.source = source_path(search, dwarf_filesrc(files, file, NULL, NULL));
		call.line = call.source ? (uint32_t)line : 0;
	}
	return call;
}

static void visit(struct dwarf_search *search, Dwarf_Die *die)
{
	if (dwarf_tag(die) == DW_TAG_subprogram)
		inlined_names_learn(&search->names, die);
	if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
		return;
	find_covered(search, die);
	if (!search->covered.count)
		return;

	struct inlined_call call = describe_call(search, die);
	for (uint32_t i = 0; i < search->covered.count; i++) {
		struct address_match *match = &search->matches[search->covered.items[i]];

		if (match->unit != search->unit)
			continue;
		call.outer = match->call;
		match->call = search->calls.count;
		*array_push(&search->calls) = call;
	}
}

/* Visits all DIEs of a unit, each before those inside it. libdw's dwarf_getscopes() would walk the unit again
 * for each address. */
static void find_calls(struct dwarf_search *search, Dwarf_Die root)
{
	ARRAY(Dwarf_Die) ancestors = { 0 };
	Dwarf_Die next;

	*array_push(&ancestors) = root;
	while (ancestors.count) {
		visit(search, &ancestors.items[ancestors.count - 1]);
		bool found = dwarf_child(&ancestors.items[ancestors.count - 1], &next) == 0;
		while (!found && --ancestors.count)
			found = dwarf_siblingof(&ancestors.items[ancestors.count], &next) == 0;
		if (found)
			*array_push(&ancestors) = next;
	}
	array_free(&ancestors);
}

/* Makes the frame the innermost inlined function at its address, with the others as its inline parents. */
static void update_frame(struct dwarf_search *search, uint32_t index)
{
	struct frame frame = search->profile->frames.items[search->addresses[index].frame];
	Dwarf_Line *row = dwarf_getsrc_die(&search->unit_die, search->addresses[index].address);
	ARRAY(struct inlined_call) calls = { 0 }; /* innermost first */
	int line;

	for (uint32_t call = search->matches[index].call; call; call = search->calls.items[call].outer)
		*array_push(&calls) = search->calls.items[call];
	while (calls.count) {
		struct inlined_call *call = &calls.items[--calls.count];
		const char *name = inlined_names_find(&search->names, &call->die);

		/* With -g, clang inlines an OpenMP region's body into its outlined function under a second
		 * name, which would only repeat the frame. */
		if (name && strstr(name, ".omp_outlined"))
			continue;
		frame.source = call->source;
		frame.line = call->line;
		frame.inline_parent = profile_inline_parent(search->profile, &frame);
		frame.name = name;
	}
	if (dwarf_lineno(row, &line) != 0)
		line = 0;
	frame.source = line > 0 ? source_path(search, dwarf_linesrc(row, NULL, NULL)) : NULL;
	frame.line = frame.source ? (uint32_t)line : 0;
	search->profile->frames.items[search->addresses[index].frame] = frame;
	array_free(&calls);
}

/* Returns how many addresses the unit is the first to cover. */
static uint32_t search_unit(struct dwarf_search *search)
{
	ARRAY(uint32_t) claimed = { 0 };

	find_covered(search, &search->unit_die);
	for (uint32_t i = 0; i < search->covered.count; i++)
		if (!search->matches[search->covered.items[i]].unit) {
			search->matches[search->covered.items[i]].unit = search->unit;
			*array_push(&claimed) = search->covered.items[i];
		}
	if (!claimed.count)
		return 0;

	const Dwarf_Die root = split_units_root(&search->file, &search->unit_die);
	find_calls(search, root);
	for (uint32_t i = 0; i < claimed.count; i++)
		update_frame(search, claimed.items[i]);
	/* The names are remembered by the addresses of DIEs, which the next split unit may use again. */
	if (root.addr != search->unit_die.addr)
		inlined_names_clear(&search->names);
	array_free(&claimed);
	return claimed.count;
}

void dwarf_lines_find(struct object_frames *group, const struct frame_address *addresses)
{
	struct dwarf_search search = { .profile = group->profile,
				       .addresses = addresses,
				       .count = group->count,
				       .names = { .symbols = &group->table },
				       .matches = allocate(group->count, sizeof(*search.matches)) };
	Dwarf_CU *unit = NULL;

	dwarf_file_open(&search.file, group);
	array_extend(&search.calls, 1);
	for (uint32_t done = 0;
	     search.file.main.dwarf && done < search.count &&
	     dwarf_get_units(search.file.main.dwarf, unit, &unit, NULL, NULL, &search.unit_die, NULL) == 0;) {
		progress_update(done, search.count);
		search.unit++;
		done += search_unit(&search);
	}
	dwarf_file_close(&search.file);
	array_free(&search.covered);
	array_free(&search.calls);
	inlined_names_clear(&search.names);
	free(search.matches);
}
