/* object_frames.c - checks that an object's file is the profiled one, and looks its frames up in it. */
#include "analyse/symbols/object_frames.h"

#include <string.h>

#include "analyse/base/demangle.h"
#include "analyse/base/progress.h"

/* Returns the ELF address to look up. For a return address that is the byte before it, inside the call. */
static uint64_t address_of(const struct object_frames *group, const struct frame *frame)
{
	return group->base + frame->offset - frame->is_return;
}

/* True if a name in the dump is not at the address where the file has that symbol. */
static bool contradicts_dump(const struct object_frames *group)
{
	for (uint32_t i = 0; i < group->count; i++) {
		const struct frame *frame = object_frames_at(group, i);
		uint64_t start = group->base + frame->offset - frame->symoff;

		if (!frame->name || !frame->offset)
			continue;
		/* A name whose own address no symbol covers may be a label without a size, which the table
		 * leaves out. */
		if (!symbol_table_has(&group->table, start, frame->name) &&
		    (frame->symoff || symbol_table_find(&group->table, start)))
			return true;
	}
	return false;
}

/* Judges the file of an object that the dump does not identify. Matching names prove little, since a rebuild
 * may move only static functions, which dumps do not name. So the file must also be older than the dump. A
 * newer copy from --symbol-path is accepted with a warning, as is any file if the dump has no date. */
static bool may_be_profiled_file(const struct object_frames *group)
{
	int64_t written_ns = group->profile->oldest_input_ns;
	const char *path = bfd_get_filename(group->binary.bfd);
	bool is_newer = written_ns != ABSENT && group->binary.mtime_ns > written_ns;

	if (contradicts_dump(group) || (is_newer && !strcmp(path, group->object->path)))
		return false;
	if (is_newer)
		profile_warn(
			group->profile,
			"%s is newer than the dump and cannot be checked against it; if it is another build, "
			"its names are wrong.",
			path);
	else if (written_ns == ABSENT)
		profile_warn(group->profile,
			     "A dump from a pipe has no date, so the files on disk cannot be checked "
			     "against it; if one was rebuilt, its names are wrong.");
	return true;
}

/* A compiler or linker may fold functions with identical code into one, which then has the names of all. */
static void find_aliases(const struct object_frames *group)
{
	const struct symbol *last = NULL, *alias = NULL;

	for (uint32_t i = 0; i < group->count; i++) {
		struct frame *frame = object_frames_at(group, i);
		const struct symbol *symbol = symbol_table_find(&group->table, address_of(group, frame));

		if (symbol != last)
			alias = symbol ? symbol_table_folded_alias(&group->table, symbol) : NULL;
		last = symbol;
		if (alias)
			frame->alias = without_clone_suffix(symbol_name(&group->table, alias),
							    group->profile->strings);
	}
}

static void name_frame(const struct object_frames *group, struct frame *frame)
{
	uint64_t address = address_of(group, frame), start, end;
	const struct symbol *symbol = symbol_table_find(&group->table, address);

	if (symbol) {
		frame->name = symbol_name(&group->table, symbol);
		start = symbol->start;
	} else if (frame->name && !(frame->is_return && !frame->symoff)) {
		return;
	} else {
		/* A return address at the very start of a symbol follows a call in the function before it, so
		 * a name from the dump would be wrong here. */
		frame->name = NULL;
		if (frame->symoff || !eh_frame_find_range(&group->binary, address, &start, &end))
			return;
	}
	frame->symoff = group->base + frame->offset - start;
}

static void name_frames(struct object_frames *group, bool lines)
{
	struct frame_address *addresses = allocate(group->count, sizeof(*addresses));

	for (uint32_t i = 0; i < group->count; i++) {
		progress_count(i, group->count);
		name_frame(group, object_frames_at(group, i));
		object_frames_at(group, i)->resolved = lines;
		addresses[i] = (struct frame_address){ address_of(group, object_frames_at(group, i)),
						       group->frames[i] };
	}
	fortran_program_find(group, addresses);
	if (lines) {
		jumpers_find(group);
		dwarf_lines_find(group, addresses);
	}
	free(addresses);
}

const char *object_frames_resolve(struct object_frames *group, const struct symbol_options *options)
{
	struct strings *strings = group->profile->strings;
	const struct object *object = group->object;
	/* The vDSO has no file, and the dump holds all of its symbols. A debug file may still add more. */
	const char *problem = !strcmp(object->path, "[vdso]") ? NULL : locate_binary(group, object, options);

	const uint32_t *copies = &group->copies->starts[object_frames_original(group)];
	for (uint32_t i = copies[0]; problem && i < copies[1]; i++) {
		const struct object *copy = &group->profile->objects.items[group->copies->order[i]];

		if (copy != object && !locate_binary(group, copy, options))
			problem = NULL;
	}
	if (problem && locate_binary_by_build_id(group))
		problem = NULL;
	debug_file_locate(group, options);
	if (!group->binary.bfd && !group->debug.bfd)
		return problem;
	if (object->vaddr != ABSENT || group->binary.bfd) {
		group->base = object->vaddr != ABSENT ? (uint64_t)object->vaddr : binary_base(&group->binary);
		symbol_table_load(&group->table, &group->binary, &group->debug, strings);
		problem = !object_is_identified(object) && group->binary.bfd && !may_be_profiled_file(group)
				  ? "has changed since the run"
				  : NULL;
		if (stored_functions_contradict(group))
			problem = "has changed since the run";
		if (!problem)
			content_note_doubt(group);
		if (!problem && !options->plain_names) {
			omp_outlined_rename(&group->table, &group->binary);
			duplicate_symbols_rename(&group->table);
		}
		if (!problem) {
			find_aliases(group);
			name_frames(group, options->lines);
		}
		symbol_table_free(&group->table);
	}
	binary_close(&group->debug);
	binary_close(&group->binary);
	return problem;
}
