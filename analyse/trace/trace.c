/* trace.c - --trace: turns the logs of ipp --trace into what trace viewers read, with notes on their gaps. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/file.h"
#include "analyse/driver/analysis.h"
#include "analyse/trace/inputs.h"
#include "analyse/trace/sampled.h"
#include "analyse/trace/writer.h"

/* Counts what the tracks of all processes lack, or show only in part. */
struct trace_gaps {
	uint64_t dropped, unfinished, begun_earlier;
	uint32_t full_processes;
	uint64_t first_full_ns; /* since the earliest trace began */
	uint64_t offset_ns;
	uint64_t posts,
		last_number; /* of the present process's messages, which are numbered as they are posted */
	bool lacks_messages;
};

const char *trace_process_title(const struct trace_process *process, struct strings *strings)
{
	const char *rank = process->rank_plus_1
				   ? strings_format(strings, "rank %" PRIu64 ": ", process->rank_plus_1 - 1)
				   : "";

	return strings_format(strings, "%s%s (pid %" PRIu64 " on %s)", rank, process->program, process->pid,
			      process->host);
}

const char *trace_thread_title(const struct trace_thread *thread, struct strings *strings)
{
	return strings_format(strings, "thread %" PRIu64 ": %s (tid %" PRIu64 ")", thread->number,
			      thread->name, thread->tid);
}

static void count_gap(void *context, const struct trace_step *step)
{
	struct trace_gaps *gaps = context;

	gaps->begun_earlier += step->is_cut && step->kind == STEP_ENTER;
	gaps->unfinished += step->is_cut && step->kind == STEP_EXIT;
	if (step->kind == STEP_FULL && gaps->offset_ns + step->ns < gaps->first_full_ns)
		gaps->first_full_ns = gaps->offset_ns + step->ns;
	if (!step->message)
		return;
	gaps->posts += step->message->kind <= MESSAGE_ISEND || step->message->kind == MESSAGE_IRECV_POSTED;
	if (step->message->number > gaps->last_number)
		gaps->last_number = step->message->number;
}

static void count_gaps(struct trace_gaps *gaps, const struct trace *trace, uint64_t origin_ns)
{
	gaps->dropped += trace->process.dropped;
	gaps->full_processes += trace->process.dropped != 0;
	gaps->offset_ns = trace->process.begin_ns - origin_ns;
	gaps->posts = gaps->last_number = 0;
	for (uint32_t i = 0; i < trace->threads.count; i++)
		trace_walk(trace, &trace->threads.items[i], count_gap, gaps);
	gaps->lacks_messages |= gaps->posts < gaps->last_number && !trace->process.dropped;
}

static void note_gaps(struct notes *notes, const struct trace_gaps *gaps)
{
	if (gaps->full_processes)
		notes_add(notes,
			  "The trace of %u process%s was full, and %" PRIu64
			  " hits of regions are missing%s; "
			  "record with a larger --trace-size. The dumps count them all.",
			  gaps->full_processes, gaps->full_processes == 1 ? "" : "es", gaps->dropped,
			  gaps->first_full_ns == UINT64_MAX
				  ? ""
				  : strings_format(notes->strings, ", from about %.3f s on",
						   (double)gaps->first_full_ns / 1e9));
	if (gaps->lacks_messages)
		notes_add(notes, "MPI messages from a pause or from before a reset are missing. Later sends "
				 "are paired with "
				 "the wrong receives if a message was logged at only one of its ends.");
	if (gaps->unfinished)
		notes_add(notes,
			  "Regions that were still open are shown to end with their trace (%" PRIu64
			  " in all).",
			  gaps->unfinished);
	if (gaps->begun_earlier)
		notes_add(notes,
			  "Regions that were open at a reset or a fork are shown to begin there (%" PRIu64
			  " in all).",
			  gaps->begun_earlier);
}

static void note_job(struct notes *notes, const struct trace_inputs *inputs, const struct rank_set *chosen)
{
	struct rank_set wanted = { 0 }, present = { 0 }, missing = { 0 };
	bool has_hosts = false;

	for (uint32_t i = 0; i < inputs->count; i++) {
		const struct trace_process *process = &inputs->items[i].process;
		int64_t rank = (int64_t)process->rank_plus_1 - 1;

		has_hosts |= process->host != inputs->items[0].process.host;
		if (process->ranks)
			rank_set_add(&wanted, 0, (int64_t)process->ranks - 1);
		if (rank >= 0)
			rank_set_add(&present, rank, rank);
	}
	rank_set_add_part(&missing, chosen->ranges.count ? chosen : &wanted, &present, false);
	if (has_hosts)
		notes_add(notes,
			  "Tracks of different hosts line up only as well as the hosts' clocks agree.");
	if (missing.ranges.count)
		notes_add(notes, "There is no trace of MPI %s.", rank_set_phrase(&missing, notes->strings));
	rank_set_free(&wanted);
	rank_set_free(&present);
	rank_set_free(&missing);
}

/* Notes if the earliest run ended long before the last trace began. A folder often holds traces that an
 * earlier job's child processes or higher ranks left there. */
static void note_stale_traces(struct notes *notes, const struct trace_inputs *inputs)
{
	const struct trace_input *first = inputs->items, *last = first;
	uint64_t first_run_end_ns = 0;

	for (const struct trace_input *input = first; input < inputs->items + inputs->count; input++) {
		first = input->process.begin_ns < first->process.begin_ns ? input : first;
		last = input->process.begin_ns > last->process.begin_ns ? input : last;
	}
	for (uint32_t i = 0; i < inputs->count; i++) {
		const struct trace_process *process = &inputs->items[i].process;

		if (process->run == first->process.run &&
		    process->begin_ns + process->duration_ns > first_run_end_ns)
			first_run_end_ns = process->begin_ns + process->duration_ns;
	}
	if (last->process.begin_ns > first_run_end_ns + NS_PER_SECOND)
		notes_add(notes, "%s ended %" PRIu64 " s before %s began; it may be left from another run.",
			  first->path, (last->process.begin_ns - first_run_end_ns) / NS_PER_SECOND,
			  last->path);
}

/* A trace has exact times, so its axis has the finest steps that can be counted. */
static int choose_range(const struct trace_inputs *inputs, const struct request *request, uint64_t origin_ns,
			struct time_range *range, struct notes *notes, struct error *err)
{
	struct time_axis axis = { .width_ns = 1000, .end_ns = 1 };
	struct bin_range bins;

	for (uint32_t i = 0; i < inputs->count; i++) {
		const struct trace_process *process = &inputs->items[i].process;
		uint64_t end_ns = process->begin_ns - origin_ns + process->duration_ns;

		axis.end_ns = combined(COMBINE_MAX, axis.end_ns,
				       end_ns < TIME_MAX_NS ? (int64_t)end_ns : TIME_MAX_NS);
	}
	while (axis.end_ns / axis.width_ns >= INT32_MAX)
		axis.width_ns *= 10;
	axis.bins = (uint32_t)((axis.end_ns - 1) / axis.width_ns + 1);
	if (time_axis_range(&axis, &request->from, &request->to, &bins, err) < 0)
		return error_set(err, "%s: %s", inputs->count == 1 ? inputs->items[0].path : "the inputs",
				 err->message);
	*range = (struct time_range){ time_axis_edge_ns(&axis, bins.first),
				      time_axis_edge_ns(&axis, bins.end) };
	notes_add(notes, "This is only the time %s; regions are cut at its ends.",
		  time_range_phrase(&axis, bins, notes->strings));
	return 0;
}

static int write_tracks(const struct trace_writer *writer, struct trace_inputs *inputs,
			const struct request *request, struct notes *notes, struct error *err)
{
	struct trace_gaps gaps = { .first_full_ns = UINT64_MAX };
	uint64_t origin_ns = UINT64_MAX;
	struct time_range range = { 0 };
	bool has_tracks = false;
	int rc = 0;

	for (uint32_t i = 0; i < inputs->count; i++)
		if (inputs->items[i].process.begin_ns < origin_ns)
			origin_ns = inputs->items[i].process.begin_ns;
	if (request_has_range(request) && choose_range(inputs, request, origin_ns, &range, notes, err) < 0)
		return -1;
	void *state = writer->open(request, origin_ns, notes->strings, err);
	if (!state)
		return -1;
	for (uint32_t i = 0; rc == 0 && i < inputs->count; i++) {
		struct trace_input *input = &inputs->items[i];

		rc = trace_input_load(input, request->salvage, notes, err);
		if (rc == 0 && input->whole.process.begin_ns != input->process.begin_ns)
			rc = error_set(err, "%s: was replaced while it was being read", input->path);
		if (rc == 0)
			count_gaps(&gaps, &input->whole, origin_ns);
		if (rc == 0 && input->whole.threads.count) {
			input->whole.has_range = range.to_ns != 0;
			input->whole.from_ns = range.from_ns - (int64_t)gaps.offset_ns;
			input->whole.to_ns = range.to_ns - (int64_t)gaps.offset_ns;
			rc = writer->add(state, &input->whole, err);
			has_tracks = true;
		}
		trace_free(&input->whole);
	}
	if (rc == 0 && !has_tracks)
		rc = error_set(err, "%s: no region was logged; ipp(3) says how to mark them",
			       inputs->count == 1 ? inputs->items[0].path : "the inputs");
	note_gaps(notes, &gaps);
	return writer->close(state, rc == 0 ? notes : NULL, err) ?: rc;
}

/* Refuses to replace a trace, as `-o *.trace` would: the shell makes the first trace the output. */
static int check_output(const char *path, struct strings *strings, struct error *err)
{
	FILE *stream = file_open_regular(path);
	bool is_trace = stream && trace_peek(&(struct trace_process){ 0 }, stream, path, strings, err) != 0;

	file_close(stream);
	return is_trace ? error_set(err, "%s: is a recorded trace, and will not be replaced", path) : 0;
}

/* Refuses the options that apply only to a sampled run. */
static int check_filters(const struct request *request, struct error *err)
{
	for (enum filter filter = 0; filter < FILTERS; filter++)
		if (request->selection.patterns[filter])
			return error_set(err, "--%s does not apply to --trace", filter_names[filter]);
	return 0;
}

/* `err` says why there is no trace. It is kept for inputs that have no times either. */
static int export_samples(const struct request *request, struct notes *notes, struct error *err)
{
	struct request sampled = *request;
	struct error cause;

	sampled.format = &sampled_trace_format;
	if (analysis_run(&sampled, notes, &cause) == 0)
		return 0;
	return strcmp(cause.message, err->message)
		       ? error_append(err, ". Nor can a trace be made from samples: %s", cause.message)
		       : -1;
}

static int trace_export(const struct request *request, struct notes *notes, struct error *err)
{
	const bool is_json = strcmp(request->options.argument, "otf2") != 0;
	struct trace_inputs inputs = { 0 };

	if (request->baseline || request->keys.count)
		return error_set(err, "%s does not apply to --trace",
				 request->baseline ? "--baseline" : "--by");
	if (check_output(request->output, notes->strings, err) < 0)
		return -1;
	int rc = trace_inputs_find(&inputs, request, notes, err);
	if (rc < 0 && is_json && !inputs.has_met_trace) {
		rc = export_samples(request, notes, err);
	} else if (rc == 0) {
		note_job(notes, &inputs, &request->ranks);
		note_stale_traces(notes, &inputs);
		rc = check_filters(request, err)
			     ?: write_tracks(is_json ? &chrome_writer : &otf2_writer, &inputs, request, notes,
					     err);
	}
	trace_inputs_free(&inputs);
	return rc;
}

const struct format trace_format = {
	.option = { "--trace", NULL, "json|otf2",
		    "the log of ipp --trace, or samples over time, for Perfetto or Vampir", option_set_text,
		    .offset = offsetof(struct request, options.argument),
		    .choices = (const char *const[]){ "json", "otf2", NULL } },
	.run = trace_export,
};
