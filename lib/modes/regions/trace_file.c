/* trace_file.c - writes the trace's log to a file beside the dump, in the format of ipp-trace(5). */

#include "lib/base/clock.h"
#include "lib/base/sys.h"
#include "lib/dump/output.h"
#include "lib/dump/sink.h"
#include "lib/modes/regions/trace_log.h"
#include "lib/options/run.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/labels.h"

#include <errno.h>
#include <sys/utsname.h>

#define MAGIC "ipp-trace\n"
#define FNV_BASIS UINT32_C(2166136261)
#define FNV_PRIME UINT32_C(16777619)

static struct {
	const char *end;
	uint64_t end_ticks;
	uint32_t checksum;
} writing;

static void put_bytes(const void *data, size_t size)
{
	const uint8_t *bytes = data;
	uint32_t checksum = writing.checksum;

	for (size_t i = 0; i < size; i++)
		checksum = (checksum ^ bytes[i]) * FNV_PRIME;
	writing.checksum = checksum;
	for (size_t part; size; size -= part, bytes += part) {
		part = size < SINK_ROOM ? size : SINK_ROOM;
		sink_advance(mempcpy(sink_room(), bytes, part));
	}
}

static void put_number(uint64_t number)
{
	uint8_t bytes[TRACE_NUMBER_BYTES];

	put_bytes(bytes, (size_t)(trace_put_number(bytes, number) - bytes));
}

/* Writes a record's header and fields. The caller then writes the last `more` bytes of the record. */
static void put_record(enum trace_record type, const uint8_t *fields, const uint8_t *end, size_t more)
{
	put_number(type);
	put_number((size_t)(end - fields) + more);
	put_bytes(fields, (size_t)(end - fields));
}

static void put_process(void)
{
	static uint8_t fields[TRACE_FRAMING_BYTES];
	uint64_t ticks = clock_between(trace_log.begin_ticks, writing.end_ticks);
	struct utsname system = { 0 };
	char run[17];
	struct text text = TEXT_IN(run);
	uint8_t *out = fields;

	SYS(uname, &system);
	text_format(&text, RUN_ID_FORMAT, process.options.run.id);
	out = trace_put_text(out, run);
	out = trace_put_text(out, system.nodename);
	out = trace_put_number(out, (uint64_t)process.pid);
	out = trace_put_number(out, process.start_ns);
	out = trace_put_number(out, process.job.is_parallel ? process.job.rank + 1 : 0);
	out = trace_put_number(out, process.job.is_parallel ? process.job.size : 0);
	out = trace_put_text(out, text_base_name(process.argv0));
	out = trace_put_text(out, process.command);
	out = trace_put_text(out, writing.end);
	out = trace_put_number(out, trace_log.epoch_offset_ns + clock_monotonic_ns(trace_log.begin_ticks));
	out = trace_put_number(out, clock_span_ns(ticks));
	out = trace_put_number(out, ticks);
	out = trace_put_number(out, trace_dropped());
	put_record(TRACE_PROCESS, fields, out, 0);
}

static void put_block(const struct trace_block *block)
{
	uint8_t fields[4 * TRACE_NUMBER_BYTES + THREAD_NAME_BYTES], *out = fields;
	enum trace_record type = load_acquire(&block->type);
	uint32_t used = load_acquire(&block->used);

	if (type == TRACE_EVENTS) {
		out = trace_put_number(out, block->thread);
		out = trace_put_number(out, block->tid);
		out = trace_put_text(out, labels_get(block->labels)->thread_name);
		out = trace_put_number(out, clock_between(trace_log.begin_ticks, block->first_ticks));
	} else if (type != TRACE_REGION && type != TRACE_MEMBERS) {
		return;
	}
	if (sizeof(*block) + used <= block->size) {
		put_record(type, fields, out, used);
		put_bytes(block->data, used);
	}
}

static int write_contents(int fd, bool compress)
{
	uint8_t fields[TRACE_NUMBER_BYTES];

	sink_begin(fd, compress, 0);
	writing.checksum = FNV_BASIS;
	put_bytes(MAGIC, strlen(MAGIC));
	put_number(trace_log.has_messages ? 2 : 1);
	put_process();
	for (size_t at = 0, size; at + sizeof(struct trace_block) <= trace_log.size; at += size) {
		const struct trace_block *block = (const struct trace_block *)(trace_log.memory + at);

		size = block->size;
		if (!size || at + size > trace_log.size)
			break;
		put_block(block);
	}
	put_record(TRACE_END, fields, trace_put_number(fields, writing.checksum), 0);
	return sink_end();
}

/* Names the trace after its dump. If the dump is not a file, the trace gets a name with the program and the
 * pid. */
static int name_after(const struct destination *dump, struct destination *trace)
{
	struct text text = TEXT_IN(trace->path);
	size_t suffix = text_ends_with(dump->path, ".gz") ? strlen(".gz") : 0;

	if (dump->kind == OUTPUT_FILE) {
		text_add_bytes(&text, dump->path, strlen(dump->path) - suffix);
	} else {
		dump_names_add_stem(&text);
		text_format(&text, ".%.*s.p%d", PATTERN_PROGRAM_BYTES, text_base_name(process.argv0),
			    process.pid);
	}
	text_add(&text, ".trace");
	trace->kind = output_target_kind(trace->path);
	return text.cut ? -ENAMETOOLONG : 0;
}

/* Removes the trace of the last numbered snapshot. Until a reset, each trace holds all of the one before, and
 * keeping them all would take disk space without bound. */
static void replace_earlier(const struct destination *trace, bool is_numbered)
{
	static struct destination earlier;
	static uint32_t generation;

	if (generation == trace_log.generation && strcmp(earlier.path, trace->path) != 0)
		sys_unlink(earlier.path);
	earlier = *trace;
	generation = is_numbered && trace->kind == OUTPUT_FILE ? trace_log.generation : 0;
}

const char *trace_file_write(const struct dump_request *request, const struct destination *dump)
{
	static struct destination trace;

	if (dump->kind != OUTPUT_FILE && (!request->end || !strcmp(dump->path, "/dev/null")))
		return NULL;
	writing.end = request->end ? request->end : "snapshot";
	writing.end_ticks = clock_ticks();

	int rc = name_after(dump, &trace);

	if (rc < 0 || (rc = output_write(&trace, write_contents)) < 0) {
		log_error("%s: cannot write the trace: %s", trace.path, sys_error_text(rc));
		return NULL;
	}
	if (dump->kind == OUTPUT_FILE)
		log_debug("wrote %s", trace.path);
	else
		log_notice("wrote the trace to %s", trace.path);
	if (!request->destination && request->kind != DUMP_EXEC)
		replace_earlier(&trace, request->kind == DUMP_SNAPSHOT && !request->takes_last_name);
	return dump->kind == OUTPUT_FILE ? trace.path : NULL;
}

void trace_file_remove(const struct destination *dump)
{
	static struct destination trace;

	if (name_after(dump, &trace) == 0 && trace.kind == OUTPUT_FILE)
		sys_unlink(trace.path);
}
