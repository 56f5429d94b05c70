/* layout.c - the table of CPython's releases, and the checks of a build against it. */
#include "lib/python/layout.h"

#include "lib/base/peek.h"

enum { FIRST_MINOR = 8, LONGER_HEADER = 16, TYPE_NAME = 24, TYPE_BASIC_SIZE = 32, TYPE_MEMBERS = 240 };
enum { MEMBER_BYTES = 40, MEMBER_OFFSET = 16, MAX_MEMBERS = 64, MAX_OFFSET = 1024 };

/* From 3.13 on, _PyRuntime begins with offsets for debuggers. These say where it has the ones that matter. */
struct debug_slots {
	uint32_t top, thread_id, position, owner, bytecode_copy, bytecode_copies;
};

enum { DEBUG_IS_FREE_THREADED = 16 };

/* The offsets are those that offsetof() gives with each release's headers. */
// clang-format off
static const struct python_layout releases[] = {
	/* anchors              lines       state            cframe     frame                   string */
	{ ANCHORS_NONE,         LINES_3_8,  { 24,  0, 176 }, { 0,  0 }, { 24, 32, 104,  0, 0 }, .string = { 48, 72, 2 } },
	{ ANCHORS_NONE,         LINES_3_8,  { 24,  0, 176 }, { 0,  0 }, { 24, 32, 104,  0, 0 }, .string = { 48, 72, 2 } },
	{ ANCHORS_ONE_BY_ONE,   LINES_3_10, { 24, 48, 176 }, { 0,  8 }, { 24, 32,  96,  0, 0 }, .string = { 48, 72, 2 } },
	{ ANCHORS_BY_CFRAME,    LINES_3_11, {  0, 56, 152 }, { 8, 16 }, { 48, 32,  56,  0, 0 }, .string = { 48, 72, 2 } },
	{ ANCHORS_IN_THE_CHAIN, LINES_3_11, {  0, 56, 136 }, { 0,  8 }, {  8,  0,  56, 70, 0 }, .string = { 40, 56, 2 } },
	{ ANCHORS_IN_THE_CHAIN, LINES_3_11, { 72,  0, 152 }, { 0,  0 }, {  8,  0,  56,  0, 0 }, .string = { 40, 56, 2 } },
	{ ANCHORS_IN_THE_CHAIN, LINES_3_11, { 72,  0, 152 }, { 0,  0 }, {  8,  0,  56,  0, 0 }, .string = { 40, 56, 2 } },
};
// clang-format on

static const struct debug_slots debug_slots[COUNT(releases)] = {
	[13 - FIRST_MINOR] = { 184, 192, 248, 264, 0, 0 },
	[14 - FIRST_MINOR] = { 208, 216, 272, 288, 304, 392 },
};

static bool has_text(uintptr_t address, const char *text, bool is_whole)
{
	for (; *text; text++)
		if ((char)peek(address++) != *text)
			return false;
	return !is_whole || !(char)peek(address);
}

static uint32_t offset_at(uintptr_t address)
{
	uintptr_t offset = peek(address);

	return offset < MAX_OFFSET ? (uint32_t)offset : 0;
}

/* Looks an attribute up in the table through which the interpreter itself reads it. Returns 0 if it is not
 * there. */
static uint32_t member_offset(uintptr_t members, const char *name)
{
	for (unsigned i = 0; i < MAX_MEMBERS && peek(members); i++, members += MEMBER_BYTES)
		if (has_text(peek(members), name, true))
			return offset_at(members + MEMBER_OFFSET);
	return 0;
}

static bool find_code_members(struct python_layout *layout, uintptr_t type)
{
	uintptr_t members = peek(type + layout->header + TYPE_MEMBERS);

	layout->has_qualified_names = layout->line_format == LINES_3_11;
	layout->code.name = member_offset(members, layout->has_qualified_names ? "co_qualname" : "co_name");
	layout->code.file = member_offset(members, "co_filename");
	layout->code.first_line = member_offset(members, "co_firstlineno");
	layout->code.lines =
		member_offset(members, layout->line_format == LINES_3_8 ? "co_lnotab" : "co_linetable");
	if (layout->line_format == LINES_3_11)
		layout->code.bytecode = offset_at(type + layout->header + TYPE_BASIC_SIZE);
	return has_text(peek(type + layout->header + TYPE_NAME), "code", true) && layout->code.name &&
	       layout->code.file && layout->code.first_line && layout->code.lines;
}

static bool take_debug_offsets(struct python_layout *layout, const struct debug_slots *slots,
			       uintptr_t runtime)
{
	layout->frame.owner = offset_at(runtime + slots->owner);
	layout->header = peek(runtime + DEBUG_IS_FREE_THREADED) ? LONGER_HEADER : 0;
	if (layout->header && slots->bytecode_copies) {
		layout->frame.bytecode_copy = offset_at(runtime + slots->bytecode_copy);
		layout->code.bytecode_copies = offset_at(runtime + slots->bytecode_copies);
		layout->string.width_shift = 8; /* the member before it has become a whole byte */
	}
	return has_text(runtime, "xdebugpy", false) && layout->frame.owner &&
	       peek(runtime + slots->top) == layout->state.top &&
	       peek(runtime + slots->thread_id) == layout->state.thread_id &&
	       peek(runtime + slots->position) == layout->frame.position;
}

const char *python_layout_find(struct python_layout *layout, unsigned minor, uintptr_t code_type,
			       uintptr_t runtime)
{
	if (minor - FIRST_MINOR >= COUNT(releases))
		return "ipp knows the releases from 3.8 to 3.14";

	const struct debug_slots *slots = &debug_slots[minor - FIRST_MINOR];

	*layout = releases[minor - FIRST_MINOR];
	return (!slots->top || take_debug_offsets(layout, slots, runtime)) &&
			       find_code_members(layout, code_type)
		       ? NULL
		       : "its structures are not those of that release";
}
