/* gmon.c - reads the gmon.out that a program built with -pg writes; glibc's <sys/gmon_out.h> has the layout.
 * The file holds a histogram of sampled addresses and the counts of calls between addresses. It has no names,
 * so they are looked up in the program that --binary gives. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/gmon_out.h>

#include "analyse/read/import/call_arcs.h"
#include "analyse/symbols/symbol_table.h"

struct gmon_reader {
	struct import *import;
	struct error *err;
	struct binary binary;
	struct symbol_table symbols;
	size_t word_size; /* the bytes in an address */
	uint32_t object;
	ARRAY(struct self_cost) self_costs; /* by frame */
	TABLE(struct call_arc) arcs;
};

/* The version that follows the magic has a zero byte, unlike a text that starts with "gmon". */
static bool recognises(const struct input_start *start)
{
	return start->size >= 8 && !memcmp(start->bytes, GMON_MAGIC, 4) && memchr(start->bytes, 0, 8);
}

static int fail_truncated(const struct gmon_reader *gmon)
{
	return error_set(gmon->err, "truncated: a record is cut short");
}

static int fail_wrong_program(const struct gmon_reader *gmon, const char *reason)
{
	gmon->import->input->cannot_salvage = true;
	return error_set(gmon->err, "%s is not the program that wrote it: %s", gmon->import->options->binary,
			 reason);
}

static uint32_t frame_of(const struct gmon_reader *gmon, const struct symbol *symbol)
{
	struct frame frame = symbol ? import_frame(gmon->import, symbol_name(&gmon->symbols, symbol),
						   gmon->object, symbol->start - binary_base(&gmon->binary))
				    : import_frame(gmon->import, "[unknown]", 0, 0);

	return profile_frame(gmon->import->profile, &frame);
}

/* A bin of the histogram may cover several functions. Its samples are divided by the bytes that each has in
 * it, and the padding between functions gets none. */
static void add_bin(struct gmon_reader *gmon, uint64_t start, uint64_t end, double samples, double period_ns)
{
	uint64_t named_bytes = 0;

	for (uint64_t address = start; address < end; address++)
		named_bytes += symbol_table_find(&gmon->symbols, address) != NULL;
	for (uint64_t address = start; address < (named_bytes ? end : start + 1); address++) {
		const struct symbol *symbol = symbol_table_find(&gmon->symbols, address);

		if (!symbol && named_bytes)
			continue;
		uint32_t frame = frame_of(gmon, symbol);
		array_extend(&gmon->self_costs, (size_t)frame + 1);
		gmon->self_costs.items[frame].frame = frame;
		gmon->self_costs.items[frame].samples += samples / (double)(named_bytes ?: 1);
		gmon->self_costs.items[frame].time_ns += samples * period_ns / (double)(named_bytes ?: 1);
	}
}

/* Returns the end of the last section that has all of these flags. */
static uint64_t end_of_sections(const struct gmon_reader *gmon, flagword flags)
{
	uint64_t end = 0;

	for (const asection *section = gmon->binary.bfd->sections; section; section = section->next)
		if ((section->flags & flags) == flags && section->vma + section->size > end)
			end = section->vma + section->size;
	return end;
}

/* glibc's histogram ends at the symbol etext, rounded up. Most linkers put that at the end of the code. gold
 * puts it at the end of the code's segment, in which the read-only data follow. */
static bool is_end_of_text(const struct gmon_reader *gmon, uint64_t address)
{
	enum { MAX_ROUNDING_BYTES = 16 };

	return address - end_of_sections(gmon, SEC_CODE) <= MAX_ROUNDING_BYTES ||
	       address - end_of_sections(gmon, SEC_LOAD | SEC_READONLY) <= MAX_ROUNDING_BYTES;
}

static int read_histogram(struct gmon_reader *gmon)
{
	enum { MAX_BIN_BYTES = 256 };
	uint64_t low, high, bins, hertz, samples;

	/* The header ends in 16 bytes that name the unit, which are skipped. */
	if (!import_word(gmon->import, gmon->word_size, &low) ||
	    !import_word(gmon->import, gmon->word_size, &high) || !import_word(gmon->import, 4, &bins) ||
	    !import_word(gmon->import, 4, &hertz) || !import_word(gmon->import, 8, &samples) ||
	    !import_word(gmon->import, 8, &samples))
		return fail_truncated(gmon);
	if (high <= low || !bins || !hertz || (high - low) / bins > MAX_BIN_BYTES)
		return error_set(gmon->err, "the histogram has no valid range or rate");
	if (!is_end_of_text(gmon, high))
		return fail_wrong_program(gmon, "its code ends elsewhere");
	/* profil() maps addresses to bins by a 16-bit fixed-point scale, which glibc computes in a float. The
	 * same rounding is needed here to find the bounds of each bin. */
	double scale =
		2 * bins < high - low ? floorf((float)(2 * bins) / (float)(high - low) * 65536) : 65536;
	for (uint64_t bin = 0; bin < bins; bin++) {
		if (!import_word(gmon->import, 2, &samples))
			return fail_truncated(gmon);
		if (samples)
			add_bin(gmon, low + 2 * (uint64_t)ceil((double)bin * 65536 / scale),
				low + 2 * (uint64_t)ceil((double)(bin + 1) * 65536 / scale), (double)samples,
				1e9 / (double)hertz);
	}
	return 0;
}

static int read_arc(struct gmon_reader *gmon)
{
	uint64_t from, to, count;

	if (!import_word(gmon->import, gmon->word_size, &from) ||
	    !import_word(gmon->import, gmon->word_size, &to) || !import_word(gmon->import, 4, &count))
		return fail_truncated(gmon);
	const struct symbol *callee = symbol_table_find(&gmon->symbols, to),
			    *caller = symbol_table_find(&gmon->symbols, from);
	if (!callee)
		return fail_wrong_program(gmon, "a call leads to no function of it; was it stripped?");
	/* glibc rounds the caller's address down to a multiple of two words, which can move it into the
	 * padding before its function. */
	struct call_arc arc = {
		frame_of(gmon, caller ?: symbol_table_find(&gmon->symbols, from + 2 * gmon->word_size - 1)),
		frame_of(gmon, callee), 0
	};
	table_entry(&gmon->arcs, &arc, offsetof(struct call_arc, count))->count += count;
	return 0;
}

static int read_records(struct gmon_reader *gmon)
{
	uint64_t version, tag;

	gmon->import->position = 4;
	if (gmon->import->size < sizeof(struct gmon_hdr) || !import_word(gmon->import, 4, &version))
		return fail_truncated(gmon);
	if (version != GMON_VERSION)
		return error_set(gmon->err, "only version %d from a little-endian machine is known",
				 GMON_VERSION);
	gmon->import->position = sizeof(struct gmon_hdr);
	while (import_word(gmon->import, 1, &tag)) {
		if (tag != GMON_TAG_TIME_HIST && tag != GMON_TAG_CG_ARC)
			return error_set(gmon->err,
					 "a record of kind %" PRIu64 " is neither a histogram nor a call",
					 tag);
		if ((tag == GMON_TAG_TIME_HIST ? read_histogram(gmon) : read_arc(gmon)) < 0)
			return -1;
	}
	return 0;
}

static int add_to_profile(struct gmon_reader *gmon, struct error *err)
{
	struct import *import = gmon->import;
	struct strings *strings = import->profile->strings;
	struct process process;
	uint32_t time, calls, cost_count = 0;

	record_clear(&process, process_fields);
	process.program = strings_intern(strings, path_base(import->options->binary));
	for (uint32_t i = 0; i < gmon->self_costs.count; i++)
		if (gmon->self_costs.items[i].frame)
			gmon->self_costs.items[cost_count++] = gmon->self_costs.items[i];
	if (import_labels(import, &process, NULL, err) < 0 ||
	    import_counter(import, IMPORT_CPU_TIME, &time, err) < 0 ||
	    import_counter(import, (struct counter){ .name = COUNTER_CALLS }, &calls, err) < 0)
		return -1;
	profile_warn(import->profile,
		     "gmon.out holds no stacks and no time in shared libraries. Stacks and cumulative "
		     "costs are estimated from call counts, as if all calls of a function cost the same.");
	if (import->profile->oldest_input_ns != ABSENT &&
	    gmon->binary.mtime_ns > import->profile->oldest_input_ns)
		profile_warn(import->profile,
			     "%s is newer than the profile; if it is another build, its names are wrong.",
			     import->options->binary);
	return call_arcs_add_stacks(import, gmon->arcs.items, gmon->arcs.count, gmon->self_costs.items,
				    cost_count, time, calls, err);
}

static int read_gmon(struct import *import, struct error *err)
{
	const char *path = import->options->binary;
	struct gmon_reader gmon = { .import = import, .err = err };
	struct error ignored;

	import->input->cannot_salvage = true;
	if (!path)
		return error_set(err, "it holds no names; give the program that wrote it with --binary");
	if (!binary_open(&gmon.binary, path))
		return error_set(err, "cannot use %s: %s", path,
				 errno == ENOEXEC ? "not an ELF file" : strerror(errno));
	import->input->cannot_salvage = false;
	import->profile->has_lineless_input = true;
	gmon.word_size = bfd_get_arch_size(gmon.binary.bfd) == 32 ? 4 : 8;
	gmon.object = import_object(import, path, gmon.binary.build_id);
	symbol_table_load(&gmon.symbols, &gmon.binary, &(struct binary){ 0 }, import->profile->strings);
	duplicate_symbols_rename(&gmon.symbols);
	int rc = read_records(&gmon);
	/* What was read before a failure is added too, for --salvage. */
	if (add_to_profile(&gmon, rc < 0 ? &ignored : err) < 0)
		rc = -1;
	array_free(&gmon.self_costs);
	table_free(&gmon.arcs);
	symbol_table_free(&gmon.symbols);
	binary_close(&gmon.binary);
	return rc;
}

const struct input_format gmon_input_format = {
	.name = "gmon.out", .recognises = recognises, .import = read_gmon, .is_binary = true
};
