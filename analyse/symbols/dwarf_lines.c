#include "analyse/symbols/dwarf_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "analyse/base/progress.h"
#include "analyse/symbols/inlined_names.h"

/* An inlined function, and where it was called. */
struct call {
	Dwarf_Die entry;
	const char *source;
	uint32_t line;
	uint32_t outer; /* the call that it lies in, or 0 */
};

struct finding {
	uint32_t unit; /* the number of the first compilation unit that covers the site, or 0 */
	uint32_t call; /* the innermost, or 0 */
};

struct search {
	struct profile *profile;
	const struct frame_address *addresses;
	struct finding *findings; /* by site */
	uint32_t count;
	ARRAY(uint32_t) covered; /* addresses; the result of find_covered() */
	ARRAY(struct call) calls;
	struct inlined_names names;

	uint32_t unit;
	Dwarf_Die unit_die;
};

static void find_covered(struct search *s, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	s->covered.count = 0;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
		/* Linkers move the ranges of the code they discard to 0 or 1. */
		uint32_t i = start > 1 ? COUNT_UP_TO(s->addresses, s->count, address, start - 1) : s->count;

		for (; i < s->count && s->addresses[i].address < end; i++)
			*array_push(&s->covered) = i;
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

static const char *source_path(struct search *s, const char *file)
{
	const char *folder = file && *file != '/' ? text_attribute(&s->unit_die, DW_AT_comp_dir) : NULL;

	/* A relative folder, as from -ffile-prefix-map, is in the file's name already. */
	return folder && *folder == '/' ? strings_format(s->profile->strings, "%s/%s", folder, file)
					: strings_intern(s->profile->strings, file);
}

static struct call describe_call(struct search *s, Dwarf_Die *die)
{
	struct call call = { .entry = *die };
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (number_attribute(die, DW_AT_call_file, &file) && number_attribute(die, DW_AT_call_line, &line) &&
	    line && dwarf_getsrcfiles(&s->unit_die, &files, NULL) == 0) {
		call.source = source_path(s, dwarf_filesrc(files, file, NULL, NULL));
		call.line = call.source ? (uint32_t)line : 0;
	}
	return call;
}

static void visit(struct search *s, Dwarf_Die *die)
{
	if (dwarf_tag(die) == DW_TAG_subprogram)
		inlined_names_learn(&s->names, die);
	if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
		return;
	find_covered(s, die);
	if (!s->covered.count)
		return;

	struct call call = describe_call(s, die);
	for (uint32_t i = 0; i < s->covered.count; i++) {
		struct finding *finding = &s->findings[s->covered.items[i]];

		if (finding->unit != s->unit)
			continue;
		call.outer = finding->call;
		finding->call = s->calls.count;
		*array_push(&s->calls) = call;
	}
}

/* One walk per unit, outer entries first. libdw's own look-up would walk it once per address. */
static void find_calls(struct search *s, Dwarf_Die root)
{
	ARRAY(Dwarf_Die) way = { 0 };
	Dwarf_Die next;

	*array_push(&way) = root;
	while (way.count) {
		visit(s, &way.items[way.count - 1]);
		bool found = dwarf_child(&way.items[way.count - 1], &next) == 0;
		while (!found && --way.count)
			found = dwarf_siblingof(&way.items[way.count], &next) == 0;
		if (found)
			*array_push(&way) = next;
	}
	array_free(&way);
}

static void annotate(struct search *s, uint32_t site)
{
	struct frame frame = s->profile->frames.items[s->addresses[site].frame];
	Dwarf_Line *row = dwarf_getsrc_die(&s->unit_die, s->addresses[site].address);
	ARRAY(struct call) calls = { 0 }; /* innermost first */
	int line;

	for (uint32_t call = s->findings[site].call; call; call = s->calls.items[call].outer)
		*array_push(&calls) = s->calls.items[call];
	while (calls.count) {
		struct call *call = &calls.items[--calls.count];
		const char *name = inlined_names_find(&s->names, &call->entry);

		/* With -g, clang wraps the body of an OpenMP region in a second function. */
		if (name && strstr(name, ".omp_outlined"))
			continue;
		frame.source = call->source;
		frame.line = call->line;
		frame.inline_parent = profile_inline_parent(s->profile, &frame);
		frame.name = name;
	}
	if (dwarf_lineno(row, &line) != 0)
		line = 0;
	frame.source = line > 0 ? source_path(s, dwarf_linesrc(row, NULL, NULL)) : NULL;
	frame.line = frame.source ? (uint32_t)line : 0;
	s->profile->frames.items[s->addresses[site].frame] = frame;
	array_free(&calls);
}

/* Returns how many addresses the unit is the first to cover. */
static uint32_t search_unit(struct search *s, Dwarf_Die entries)
{
	ARRAY(uint32_t) own = { 0 };

	find_covered(s, &s->unit_die);
	for (uint32_t i = 0; i < s->covered.count; i++)
		if (!s->findings[s->covered.items[i]].unit) {
			s->findings[s->covered.items[i]].unit = s->unit;
			*array_push(&own) = s->covered.items[i];
		}
	if (own.count)
		find_calls(s, entries);
	for (uint32_t i = 0; i < own.count; i++)
		annotate(s, own.items[i]);
	array_free(&own);
	return own.count;
}

void dwarf_lines_find(struct profile *profile, const char *path, const struct symbol_table *symbols,
		      const struct frame_address *addresses, uint32_t count)
{
	struct search s = { .profile = profile,
			    .addresses = addresses,
			    .count = count,
			    .names = { .symbols = symbols },
			    .findings = allocate(count, sizeof(*s.findings)) };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
	Dwarf_CU *unit = NULL;
	Dwarf_Die split;
	uint8_t type;

	array_extend(&s.calls, 1);
	for (uint32_t done = 0; dwarf && done < count &&
				dwarf_get_units(dwarf, unit, &unit, NULL, &type, &s.unit_die, &split) == 0;) {
		progress_update(done, count);
		s.unit++;
		/* With -gsplit-dwarf the entries are in a file of their own, if that is still there. */
		done += search_unit(&s, type == DW_UT_skeleton && split.addr ? split : s.unit_die);
	}
	dwarf_end(dwarf);
	if (fd >= 0)
		close(fd);
	array_free(&s.covered);
	array_free(&s.calls);
	inlined_names_free(&s.names);
	free(s.findings);
}
