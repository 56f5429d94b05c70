/* stored_functions.c - names frames from the function facts of the dumps, where the files on disk give no
 * name. The facts of one dump serve all dumps that have the same build of the object. */
#include "analyse/symbols/object_frames.h"

#include <string.h>

#include "analyse/base/demangle.h"

static bool is_of_group(const struct object_frames *group, uint32_t object)
{
	return group->originals[object] == object_frames_original(group);
}

static void load_table(const struct object_frames *group, struct symbol_table *table)
{
	const struct profile *profile = group->profile;
	const uint32_t *own = &group->stored_functions->starts[object_frames_original(group)];

	*table = (struct symbol_table){ .strings = profile->strings };
	for (uint32_t i = own[0]; i < own[1]; i++) {
		const struct stored_function *function =
			&profile->stored_functions.items[group->stored_functions->order[i]];
		const char *unit = function->unit;

		*array_push(&table->symbols) = (struct symbol){
			.start = (uint64_t)function->start,
			.end = (uint64_t)function->start + (uint64_t)function->size,
			.name = function->name,
			.unit = unit && !strpbrk(unit, "<@") ? path_base(unit) : NULL,
			.is_local = !string_compare(function->binding, "local"),
			.is_weak = !string_compare(function->binding, "weak"),
			.is_resolver = function->resolver > 0,
		};
	}
	symbol_table_sort(table);
}

void stored_functions_name(const struct object_frames *group, const struct symbol_options *options)
{
	const struct object *object = group->object;
	struct symbol_table table;

	if (object->vaddr == ABSENT || !string_compare(object->checksum, CHECKSUM_MIXED))
		return;
	load_table(group, &table);
	if (!options->plain_names)
		duplicate_symbols_rename(&table);
	for (uint32_t i = 0; i < group->count; i++) {
		struct frame *frame = object_frames_at(group, i);
		const uint64_t address = (uint64_t)object->vaddr + frame->offset;
		const struct symbol *symbol = symbol_table_find(&table, address - frame->is_return);

		/* A name that an earlier merge gave may need its source file now that there are more facts.
		 */
		if (!symbol || frame->inline_parent ||
		    (frame->name && (frame->recorded_name || frame->resolved || group->has_files)))
			continue;
		frame->name = symbol_name(&table, symbol);
		frame->symoff = address - symbol->start;
		frame->jumper = NULL;

		const struct symbol *alias = symbol_table_folded_alias(&table, symbol);
		frame->alias = alias ? without_clone_suffix(symbol_name(&table, alias), table.strings) : NULL;
	}
	symbol_table_free(&table);
}

bool stored_functions_contradict(const struct object_frames *group)
{
	struct symbol_table stored;
	bool differs = false;

	if (group->object->build_id || !group->binary.bfd ||
	    group->binary.mtime_ns == group->object->mtime_ns)
		return false;
	load_table(group, &stored);
	for (uint32_t i = 0; i < stored.symbols.count && !differs; i++) {
		const struct symbol *symbol = &stored.symbols.items[i];

		/* A size of 1 may be that of a mere label, which the file's table leaves out. */
		differs = symbol->end - symbol->start > 1 &&
			  symbol_table_find(&group->table, symbol->start) &&
			  !symbol_table_has(&group->table, symbol->start, symbol_name(&stored, symbol));
	}
	symbol_table_free(&stored);
	return differs;
}

const char *stored_functions_excuse(const struct object_frames *group)
{
	static const struct {
		const char *cause, *sentence;
	} excuses[] = {
		{ "file", " Some are lacking because the process could no longer read the file when it wrote "
			  "the dump." },
		{ "time",
		  " Some are lacking because reading its symbols would have slowed the process too much." },
		{ "rank", " Some may be lacking because only a few ranks of a large job store names, among "
			  "them the first 16." },
	};
	const struct profile *profile = group->profile;
	bool lacks_name = false;

	for (uint32_t i = 0; i < group->count; i++)
		lacks_name |= !object_frames_at(group, i)->name;
	for (size_t k = 0; lacks_name && k < LENGTH(excuses); k++)
		for (uint32_t i = 0; i < profile->unread_names.count; i++)
			if (is_of_group(group, (uint32_t)profile->unread_names.items[i].object) &&
			    !strcmp(profile->unread_names.items[i].cause, excuses[k].cause))
				return excuses[k].sentence;
	return "";
}
