/* gmon.c - the gmon.out of a program built with -pg, as glibc's <sys/gmon_out.h> lays it out: a histogram of
 * addresses, and call counts between them. Only the program itself can say where its functions are. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/gmon_out.h>

#include "analyse/read/import/call_arcs.h"
#include "analyse/symbols/duplicate_symbols.h"

struct gmon {
	struct import *import;
	struct error *err;
	struct binary binary;
	struct symbol_table symbols;
	size_t width; /* of an address */
	uint32_t object;
	ARRAY(struct spending) spendings; /* by frame */
	TABLE(struct arc) arcs;
};

static bool recognises(const struct start *start)
{
	return start->size >= 8 && !memcmp(start->bytes, GMON_MAGIC, 4) && memchr(start->bytes, 0, 8);
}

static int truncated(const struct gmon *g)
{
	return error_set(g->err, "truncated: a record is cut short");
}

static int mismatch(const struct gmon *g, const char *reason)
{
	g->import->is_refusal = true;
	return error_set(g->err, "%s is not the program that wrote it: %s", g->import->options->binary,
			 reason);
}

static uint32_t frame_of(const struct gmon *g, const struct symbol *symbol)
{
	struct frame frame = symbol ? import_frame(g->import, symbol_name(&g->symbols, symbol), g->object,
						   symbol->start - binary_base(&g->binary))
				    : import_frame(g->import, "[unknown]", 0, 0);

	return profile_frame(g->import->profile, &frame);
}

/* A bin that several functions share is split by their bytes in it; padding counts for none. */
static void add_bin(struct gmon *g, uint64_t start, uint64_t end, double samples, double period_ns)
{
	uint64_t named = 0;

	for (uint64_t address = start; address < end; address++)
		named += symbol_table_find(&g->symbols, address) != NULL;
	for (uint64_t address = start; address < (named ? end : start + 1); address++) {
		const struct symbol *symbol = symbol_table_find(&g->symbols, address);

		if (!symbol && named)
			continue;
		uint32_t frame = frame_of(g, symbol);
		array_extend(&g->spendings, (size_t)frame + 1);
		g->spendings.items[frame].frame = frame;
		g->spendings.items[frame].samples += samples / (double)(named ?: 1);
		g->spendings.items[frame].time_ns += samples * period_ns / (double)(named ?: 1);
	}
}

static uint64_t end_of_code(const struct gmon *g)
{
	uint64_t end = 0;

	for (const asection *section = g->binary.bfd->sections; section; section = section->next)
		if ((section->flags & SEC_CODE) && section->vma + section->size > end)
			end = section->vma + section->size;
	return end;
}

static int read_histogram(struct gmon *g)
{
	enum { ROUNDING = 16, WIDEST_BIN = 256 };
	uint64_t low, high, bins, hertz, samples;

	if (!import_word(g->import, g->width, &low) || !import_word(g->import, g->width, &high) ||
	    !import_word(g->import, 4, &bins) || !import_word(g->import, 4, &hertz) ||
	    !import_word(g->import, 8, &samples) || !import_word(g->import, 8, &samples))
		return truncated(g);
	if (high <= low || !bins || !hertz || (high - low) / bins > WIDEST_BIN)
		return error_set(g->err, "the histogram has no valid range or rate");
	if (high - end_of_code(g) > ROUNDING)
		return mismatch(g, "its code ends elsewhere");
	/* profil() takes a scale of 16 bits, which glibc works out in a float; the bins are where that puts
	 * them. */
	double scale =
		2 * bins < high - low ? floorf((float)(2 * bins) / (float)(high - low) * 65536) : 65536;
	for (uint64_t bin = 0; bin < bins; bin++) {
		if (!import_word(g->import, 2, &samples))
			return truncated(g);
		if (samples)
			add_bin(g, low + 2 * (uint64_t)ceil((double)bin * 65536 / scale),
				low + 2 * (uint64_t)ceil((double)(bin + 1) * 65536 / scale), (double)samples,
				1e9 / (double)hertz);
	}
	return 0;
}

static int read_arc(struct gmon *g)
{
	uint64_t from, to, count;

	if (!import_word(g->import, g->width, &from) || !import_word(g->import, g->width, &to) ||
	    !import_word(g->import, 4, &count))
		return truncated(g);
	const struct symbol *callee = symbol_table_find(&g->symbols, to),
			    *caller = symbol_table_find(&g->symbols, from);
	if (!callee)
		return mismatch(g, "a call leads to no function of it; was it stripped?");
	/* The caller's address is rounded down to two words, which can take it into the padding before its
	 * function. */
	struct arc arc = { frame_of(g, caller ?: symbol_table_find(&g->symbols, from + 2 * g->width - 1)),
			   frame_of(g, callee), 0 };
	uint32_t index = table_intern(&g->arcs, &arc, offsetof(struct arc, count));
	g->arcs.items[index].count += count;
	return 0;
}

static int read_records(struct gmon *g)
{
	uint64_t version, tag;

	g->import->position = 4;
	if (g->import->size < sizeof(struct gmon_hdr) || !import_word(g->import, 4, &version))
		return truncated(g);
	if (version != GMON_VERSION)
		return error_set(g->err, "only version %d from a little-endian machine is known",
				 GMON_VERSION);
	g->import->position = sizeof(struct gmon_hdr);
	while (import_word(g->import, 1, &tag)) {
		if (tag != GMON_TAG_TIME_HIST && tag != GMON_TAG_CG_ARC)
			return error_set(g->err,
					 "a record of kind %" PRIu64 " is neither a histogram nor a call",
					 tag);
		if ((tag == GMON_TAG_TIME_HIST ? read_histogram(g) : read_arc(g)) < 0)
			return -1;
	}
	return 0;
}

static int add_all(struct gmon *g, struct error *err)
{
	struct import *import = g->import;
	struct strings *strings = import->profile->strings;
	struct process process;
	uint32_t time, calls, spenders = 0;

	record_clear(&process, process_fields);
	process.program = strings_intern(strings, path_base(import->options->binary));
	for (uint32_t i = 0; i < g->spendings.count; i++)
		if (g->spendings.items[i].frame)
			g->spendings.items[spenders++] = g->spendings.items[i];
	if (import_labels(import, &process, NULL, err) < 0 ||
	    import_counter(import,
			   (struct counter){
				   .name = "PERF_TICKS", .unit = UNIT_NANOSECONDS, .method = METHOD_SAMPLED },
			   &time, err) < 0 ||
	    import_counter(import, (struct counter){ .name = COUNTER_CALLS }, &calls, err) < 0)
		return -1;
	profile_warn(import->profile,
		     "gmon.out holds no stacks and no time in shared libraries. Stacks and cumulative "
		     "costs are estimated from call counts, as if all calls of a function cost the same.");
	if (import->profile->oldest_input_ns != ABSENT &&
	    g->binary.mtime_ns > import->profile->oldest_input_ns)
		profile_warn(import->profile,
			     "%s is newer than the profile; if it is another build, its names are wrong.",
			     import->options->binary);
	return arcs_add(import, g->arcs.items, g->arcs.count, g->spendings.items, spenders, time, calls, err);
}

static int read_gmon(struct import *import, struct error *err)
{
	const char *path = import->options->binary;
	struct gmon g = { .import = import, .err = err };
	struct error later;

	import->is_refusal = true;
	if (!path)
		return error_set(err, "it holds no names; give the program that wrote it with --binary");
	if (!binary_open(&g.binary, path))
		return error_set(err, "cannot use %s: %s", path,
				 errno == ENOEXEC ? "not an ELF file" : strerror(errno));
	import->is_refusal = false;
	import->profile->has_lineless_input = true;
	g.width = bfd_get_arch_size(g.binary.bfd) == 32 ? 4 : 8;
	g.object = import_object(import, path);
	symbol_table_load(&g.symbols, &g.binary, &(struct binary){ 0 }, import->profile->strings);
	duplicate_symbols_rename(&g.symbols);
	int rc = read_records(&g);
	if (add_all(&g, rc < 0 ? &later : err) < 0)
		rc = -1;
	array_free(&g.spendings);
	table_free(&g.arcs);
	symbol_table_free(&g.symbols);
	binary_close(&g.binary);
	return rc;
}

const struct importer gmon_importer = { "gmon.out", true, recognises, read_gmon };
