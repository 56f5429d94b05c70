/* trace.c - libFuzzer's target for trace files. It salvages, so that a wrong checksum does not end the run.
 * Whatever is accepted must nest, in order of time, and go through the JSON writer. */
#include "analyse/formats.h"
#include "analyse/trace/writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct nesting {
	const struct trace *trace;
	ARRAY(uint32_t) open;
	uint64_t ns;
};

static void check_step(void *context, const struct trace_step *step)
{
	struct nesting *nesting = context;

	if (step->ns < nesting->ns || step->ns > nesting->trace->process.duration_ns)
		abort();
	nesting->ns = step->ns;
	if (step->kind == STEP_ENTER)
		*array_push(&nesting->open) = step->region;
	if (step->kind == STEP_EXIT &&
	    (!nesting->open.count || nesting->open.items[--nesting->open.count] != step->region))
		abort();
}

static void exercise(const struct trace *trace, struct notes *notes)
{
	struct error err;

	for (uint32_t i = 0; i < trace->threads.count; i++) {
		struct nesting nesting = { .trace = trace };

		trace_walk(trace, &trace->threads.items[i], check_step, &nesting);
		if (nesting.open.count)
			abort();
		array_free(&nesting.open);
	}

	struct request request = { &trace_format, .output = "/dev/null" };
	void *state = chrome_writer.open(&request, 0, notes->strings, &err);

	if (!state || chrome_writer.add(state, trace, &err) < 0 ||
	    chrome_writer.close(state, notes, &err) < 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *stream = size ? fmemopen((void *)data, size, "r") : NULL;
	struct trace trace = { 0 };
	struct error err;

	if (!stream)
		return 0;

	struct notes notes = { .strings = strings_create() };

	if (trace_read(&trace, stream, "input", true, &notes, &err) == 0 && trace.threads.count)
		exercise(&trace, &notes);
	trace_free(&trace);
	notes_free(&notes);
	strings_destroy(notes.strings);
	fclose(stream);
	return 0;
}
