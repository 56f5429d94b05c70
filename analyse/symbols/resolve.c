#include "analyse/symbols/resolve.h"

#include <string.h>
#include <sys/stat.h>

#include "analyse/base/demangle.h"
#include "analyse/base/progress.h"
#include "analyse/symbols/duplicate_symbols.h"
#include "analyse/symbols/dwarf_lines.h"
#include "analyse/symbols/locate.h"
#include "analyse/symbols/omp_outlined.h"
#include "analyse/symbols/symbol_table.h"

enum { MAX_NAMED_WARNINGS = 10, MAX_FOLDED_WARNINGS = 3 };

/* One object and the frames in it or its copies, by rising address. */
struct object_frames {
	struct profile *profile;
	const struct object *object;
	const uint32_t *frames;
	uint32_t count;
	struct binary binary, debug;
	struct symbol_table table;
	uint64_t base;
	const uint32_t *originals; /* by object */
};

static struct frame *frame_at(const struct object_frames *lookup, uint32_t i)
{
	return &lookup->profile->frames.items[lookup->frames[i]];
}

static uint64_t address_of(const struct object_frames *lookup, const struct frame *frame)
{
	return lookup->base + frame->offset - frame->is_return;
}

/* Without a build id, the names in the dump must be where the file has them. */
static bool contradicts_dump(const struct object_frames *lookup)
{
	for (uint32_t i = 0; i < lookup->count; i++) {
		const struct frame *frame = frame_at(lookup, i);
		uint64_t start = lookup->base + frame->offset - frame->symoff;

		if (!frame->name || !frame->offset)
			continue;
		/* A name at an address that no symbol covers may be a label without a size. */
		if (!symbol_table_has(&lookup->table, start, frame->name) &&
		    (frame->symoff || symbol_table_find(&lookup->table, start)))
			return true;
	}
	return false;
}

/* Names that still fit prove little, since a rebuild can move only the static functions. So the file must
 * also be older than the dump. Where the user has pointed at a newer copy, or the dump has no time, that is
 * said. */
static bool may_be_profiled_file(const struct object_frames *lookup)
{
	int64_t written_ns = lookup->profile->oldest_input_ns;
	const char *path = bfd_get_filename(lookup->binary.bfd);
	bool is_newer = written_ns != ABSENT && lookup->binary.mtime_ns > written_ns;

	if (contradicts_dump(lookup) || (is_newer && !strcmp(path, lookup->object->path)))
		return false;
	if (is_newer || written_ns == ABSENT)
		profile_add_warning(
			lookup->profile,
			is_newer ? strings_format(lookup->profile->strings,
						  "%s is newer than the dump and cannot be checked against "
						  "it; if it is another build, its names are wrong.",
						  path)
				 : strings_intern(
					   lookup->profile->strings,
					   "A dump from a pipe has no date, so the files on disk cannot be "
					   "checked against it; if one was rebuilt, its names are wrong."),
			false);
	return true;
}

static void warn_of_folded_code(const struct object_frames *lookup)
{
	struct strings *strings = lookup->profile->strings;
	const struct symbol *last = NULL;

	for (uint32_t i = 0, told = 0; i < lookup->count && told < MAX_FOLDED_WARNINGS; i++) {
		const struct symbol *symbol =
			symbol_table_find(&lookup->table, address_of(lookup, frame_at(lookup, i)));
		const struct symbol *stranger =
			symbol && symbol != last ? symbol_table_stranger(&lookup->table, symbol) : NULL;

		last = symbol;
		if (stranger)
			profile_warn(lookup->profile,
				     "%.200s has the same code as %.200s, so its cost may be that of "
				     "either.%s",
				     demangle(symbol_name(&lookup->table, symbol), NAMES_READABLE, strings),
				     demangle(symbol_name(&lookup->table, stranger), NAMES_READABLE, strings),
				     ++told == MAX_FOLDED_WARNINGS ? " More such pairs are not listed." : "");
	}
}

static void name_frame(const struct object_frames *lookup, struct frame *frame)
{
	uint64_t address = address_of(lookup, frame), start, end;
	const struct symbol *symbol = symbol_table_find(&lookup->table, address);

	if (symbol) {
		frame->name = symbol_name(&lookup->table, symbol);
		start = symbol->start;
	} else if (frame->name && !(frame->is_return && !frame->symoff)) {
		return;
	} else {
		frame->name = NULL; /* if it had one, that of the function after the call */
		if (frame->symoff || !binary_unwind_range(&lookup->binary, address, &start, &end))
			return;
	}
	frame->symoff = lookup->base + frame->offset - start;
}

/* A function that only sets arguments and jumps on is in no stack. Where its target has no name, its own is
 * the only clue to what was called. */
static void find_jumpers(const struct object_frames *lookup)
{

	struct jump {
		uint64_t target;
		const struct symbol *jumper;
	};
	TABLE(struct jump) jumps = { 0 };
	bool any_unnamed = false;

	for (uint32_t i = 0; i < lookup->count; i++)
		any_unnamed |= !frame_at(lookup, i)->name;
	for (uint32_t i = 0; any_unnamed && i < lookup->table.symbols.count; i++) {
		const struct symbol *symbol = &lookup->table.symbols.items[i];
		uint64_t targets[BINARY_SHORT_CODE];

		for (size_t k = binary_jumps(&lookup->binary, symbol->start, symbol->end, targets); k--;) {
			struct jump jump = { targets[k], symbol_table_find(&lookup->table, symbol->start) };

			table_intern(&jumps, &jump, sizeof(jump.target));
		}
	}
	for (uint32_t i = 0; any_unnamed && i < lookup->count; i++) {
		struct frame *frame = frame_at(lookup, i);
		struct jump wanted = { .target = lookup->base + frame->offset - frame->symoff };
		uint32_t found = table_intern(&jumps, &wanted, sizeof(wanted.target));

		if (!frame->name && jumps.items[found].jumper)
			frame->jumper = symbol_name(&lookup->table, jumps.items[found].jumper);
	}
	table_free(&jumps);
}

static void name_frames(const struct object_frames *lookup, bool lines)
{
	const struct binary *dwarf = lookup->debug.bfd ? &lookup->debug : &lookup->binary;
	struct frame_address *addresses = allocate(lookup->count, sizeof(*addresses));

	for (uint32_t i = 0; i < lookup->count; i++) {
		progress_count(i, lookup->count);
		name_frame(lookup, frame_at(lookup, i));
		frame_at(lookup, i)->resolved = lines;
		addresses[i] =
			(struct frame_address){ address_of(lookup, frame_at(lookup, i)), lookup->frames[i] };
	}
	if (lines) {
		find_jumpers(lookup);
		dwarf_lines_find(lookup->profile, bfd_get_filename(dwarf->bfd), &lookup->table, addresses,
				 lookup->count);
	}
	free(addresses);
}

/* Returns NULL, or a phrase saying why the object's file was not used. */
static const char *resolve_object(struct object_frames *lookup, const struct symbol_options *options)
{
	struct strings *strings = lookup->profile->strings;
	const struct object *object = lookup->object;
	/* The kernel's own object has no file, and the dump holds all its symbols; a debug file may add more.
	 */
	const char *problem = !strcmp(object->path, "[vdso]")
				      ? NULL
				      : locate_binary(object, options, strings, &lookup->binary);

	for (uint32_t i = 1; problem && i < lookup->profile->objects.count; i++) {
		const struct object *copy = &lookup->profile->objects.items[i];

		if (copy != object && &lookup->profile->objects.items[lookup->originals[i]] == object &&
		    !locate_binary(copy, options, strings, &lookup->binary))
			problem = NULL;
	}
	locate_debug_file(object, &lookup->binary, options, strings, &lookup->debug);
	if (!lookup->binary.bfd && !lookup->debug.bfd)
		return problem;
	if (object->vaddr != ABSENT || lookup->binary.bfd) {
		lookup->base =
			object->vaddr != ABSENT ? (uint64_t)object->vaddr : binary_base(&lookup->binary);
		symbol_table_load(&lookup->table, &lookup->binary, &lookup->debug, strings);
		problem = !object_is_identified(object) && lookup->binary.bfd && !may_be_profiled_file(lookup)
				  ? "has changed since the run"
				  : NULL;
		if (!problem && !options->plain_names) {
			outlined_name(&lookup->table, &lookup->binary);
			duplicate_symbols_rename(&lookup->table);
		}
		if (!problem) {
			name_frames(lookup, options->lines);
			warn_of_folded_code(lookup);
		}
		symbol_table_free(&lookup->table);
	}
	binary_close(&lookup->debug);
	binary_close(&lookup->binary);
	return problem;
}

static bool lacks_names(const struct object_frames *lookup)
{
	for (uint32_t i = 0; i < lookup->count; i++)
		if (!frame_at(lookup, i)->resolved)
			return true;
	return false;
}

static int compare_frames(const void *left, const void *right, void *context)
{
	const struct object_frames *lookup = context;
	const struct frame *frames = lookup->profile->frames.items, *a = &frames[*(const uint32_t *)left],
			   *b = &frames[*(const uint32_t *)right];

	return COMPARE(lookup->originals[a->object], lookup->originals[b->object])
		       ?: COMPARE(a->offset - a->is_return, b->offset - b->is_return);
}

static bool may_read(const struct object *object, const struct symbol_options *options)
{
	return object_is_identified(object) ? options->use_identified : options->use_unidentified;
}

static void resolve_paths(struct profile *profile, const struct symbol_options *options)
{
	for (uint32_t i = 1; i < profile->objects.count; i++) {
		struct object *object = &profile->objects.items[i];

		if (options->real_paths || (!object_is_identified(object) && options->use_unidentified))
			object->path = locate_real_path(object->path, profile->strings);
	}
}

static void check_folders(struct profile *profile, const struct symbol_options *options)
{
	struct stat file;

	for (uint32_t i = 0; i < options->folders.count; i++)
		if (stat(options->folders.items[i], &file) != 0 || !S_ISDIR(file.st_mode))
			profile_warn_locally(profile, "--symbol-path %s is not a folder.",
					     options->folders.items[i]);
}

void symbols_resolve(struct profile *profile, const struct symbol_options *options)
{
	ARRAY(uint32_t) frames = { 0 };
	uint32_t unused_objects = 0;
	uint32_t *originals = profile_originals(profile);

	check_folders(profile, options);
	resolve_paths(profile, options);
	for (uint32_t i = 1; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		/* The folders may hold debug files that were not at hand when a dump was merged. */
		bool may_gain = !frame->resolved || (options->folders.count && !frame->source);

		if (frame->kind == FRAME_NATIVE && frame->object && may_gain && !frame->inline_parent &&
		    !frame->parent_mark && may_read(&profile->objects.items[frame->object], options))
			*array_push(&frames) = i;
	}
	sort(frames.items, frames.count, sizeof(uint32_t), compare_frames,
	     &(struct object_frames){ .profile = profile, .originals = originals });
	for (uint32_t first = 0, next = 0; first < frames.count; first = next) {
		uint32_t object = originals[profile->frames.items[frames.items[first]].object];

		while (next < frames.count &&
		       originals[profile->frames.items[frames.items[next]].object] == object)
			next++;
		struct object_frames lookup = { .profile = profile,
						.object = &profile->objects.items[object],
						.frames = frames.items + first,
						.count = next - first,
						.originals = originals };
		progress_step("naming", lookup.object->path);
		const char *problem = resolve_object(&lookup, options);
		if (problem && lacks_names(&lookup) && ++unused_objects <= MAX_NAMED_WARNINGS)
			profile_warn_locally(profile,
					     "%s %s, so only the names stored in the dump are used for it.",
					     lookup.object->path, problem);
	}
	if (unused_objects > MAX_NAMED_WARNINGS)
		profile_warn_locally(profile,
				     "The same holds for %u more files; --symbol-path can point at copies.",
				     unused_objects - MAX_NAMED_WARNINGS);
	array_free(&frames);
	free(originals);
}
