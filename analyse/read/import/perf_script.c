/* perf_script.c - reads the samples in the text that `perf script` prints; perf_syntax.h shows its lines. */
#include <ctype.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/model/ratios.h"
#include "analyse/read/import/perf_syntax.h"

/* The object that the frames with this path belong to. */
struct mapped_file {
	const char *path;
	uint32_t object;
};

/* A sample is complete at the next header, or at the end of the input. */
struct perf_reader {
	struct import *import;
	TABLE(struct mapped_file) files;
	bool lacks_periods, has_sources;
	bool is_in_record; /* the last header was that of a record that goes on for several lines */

	bool is_in_sample;
	bool has_chain;       /* a frame line has been read, which replaces the frame in the header */
	bool may_have_source; /* the last line ended in a frame */
	uint32_t counter;
	uint64_t value;
	ARRAY(struct perf_frame) frames;
	ARRAY(struct import_function) functions; /* of one address */
};

/* Names in a line like "a;b 42" may look like the fields of a header, but a header does not end in a count.
 */
static bool is_folded_stack(const char *line)
{
	const char *last_word = (strrchr(line, ' ') ?: line) + 1;

	return strchr(line, ';') && *last_word && !last_word[strspn(last_word, "0123456789")];
}

/* start->line would pass over the samples of a thread whose name begins with '#'. */
static bool recognises(const struct input_start *start)
{
	char *text = xstrndup(start->bytes, start->size);
	char *rest = text + (string_starts(text, "\xef\xbb\xbf") ? 3 : 0);
	struct perf_header header;
	bool found = false;

	for (char *line; !found && (line = strsep(&rest, "\r\n"));) {
		line += strspn(line, " \t");
		found = !is_folded_stack(line) && perf_parse_header(line, &header);
		if (*line && *line != '#')
			break;
	}
	free(text);
	return found;
}

static struct mapped_file *file_at(struct perf_reader *perf, const char *path)
{
	return table_entry(&perf->files, &(struct mapped_file){ .path = path }, sizeof(path));
}

static uint32_t object_at(struct perf_reader *perf, const char *path)
{
	struct mapped_file *file = file_at(perf, path);

	return file->object = file->object ?: input_object(perf->import->profile, path);
}

/* At one address, perf prints the inlined functions first and then the function that contains them. Each such
 * run of lines becomes one frame. */
static void push_frames(struct perf_reader *perf)
{
	const struct perf_frame *frames = perf->frames.items;

	for (uint32_t i = 0; i < perf->frames.count; i++) {
		const struct perf_frame *own = &frames[i];

		*array_push(&perf->functions) = own->function;
		perf->has_sources |= own->function.source != NULL;
		if (own->is_inlined && i + 1 < perf->frames.count && frames[i + 1].address == own->address)
			continue;
		const char *name = own->function.name || own->path ? own->function.name : "[unknown]";
		struct frame frame =
			import_frame(perf->import, name, object_at(perf, own->path), own->address);
		if (own->path && string_starts(own->path, "[kernel"))
			frame.kind = FRAME_KERNEL;
		*array_push(&perf->import->stack) =
			import_functions(perf->import, frame, perf->functions.items, perf->functions.count);
		perf->functions.count = 0;
	}
}

static bool awaits_inlined_mark(const struct perf_reader *perf)
{
	return perf->frames.count && perf->frames.items[perf->frames.count - 1].lacks_object;
}

static int fail_unknown_line(const struct perf_reader *perf, struct error *err)
{
	bool is_earlier = awaits_inlined_mark(perf);

	return error_set(err, "%s%sneither a sample nor a frame with its address, symbol and (object)",
			 perf->import->input->lines.unfinished ? "truncated: " : "",
			 is_earlier ? "this line or the one before it is " : "");
}

static int close_sample(struct perf_reader *perf, struct error *err)
{
	uint32_t node;

	if (awaits_inlined_mark(perf))
		return fail_unknown_line(perf, err);
	if (!perf->is_in_sample)
		return 0;
	push_frames(perf);
	perf->is_in_sample = perf->has_chain = perf->may_have_source = false;
	perf->frames.count = 0;
	return import_node(perf->import, &node, err)
		       ?: import_add(perf->import, perf->counter, node, 1, perf->value, err);
}

/* Names the counter after the event: "cycles:u:" gives CYCLES and "sched:sched_switch:" SCHED_SCHED_SWITCH.
 * cpu-clock and task-clock give PERF_TICKS, if their periods say how much time a sample stands for. */
static struct counter counter_of(const struct perf_header *header)
{
	char *event = header->event;

	event[strlen(event) - 1] = '\0';
	char *modifiers = strrchr(event, ':') ?: strrchr(event, '/');
	bool is_tracepoint = modifiers && *modifiers == ':';
	if (modifiers && !modifiers[1 + strspn(modifiers + 1, "ukhIGHpPSDWeb")]) {
		*modifiers = '\0';
		is_tracepoint = strchr(event, ':');
	}
	if (header->has_period && (string_starts(event, "cpu-clock") || string_starts(event, "task-clock")))
		return IMPORT_CPU_TIME;
	for (char *at = event; *at; at++)
		*at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
	return (struct counter){ .name = event, .method = is_tracepoint ? METHOD_EXACT : METHOD_SAMPLED };
}

/* Without periods, the values are numbers of samples. perf adjusts each event's period by itself, so a ratio
 * of two such numbers says nothing about the events. Under another name, the counter takes part in no ratio,
 * whatever it is merged with or exported to. */
static struct counter without_periods(struct perf_reader *perf, struct counter counter)
{
	perf->lacks_periods = true;
	if (counter_is_related(counter.name))
		counter.name = strings_format(perf->import->profile->strings, "%s" COUNTER_SAMPLES_SUFFIX,
					      counter.name);
	return counter;
}

static int open_sample(struct perf_reader *perf, const struct perf_header *header, struct error *err)
{
	struct import *import = perf->import;
	struct labels labels = import->profile->labels.items[0];
	struct counter counter = counter_of(header);
	struct process process;
	struct perf_frame frame;

	if (!header->has_period && counter.method == METHOD_SAMPLED)
		counter = without_periods(perf, counter);
	record_clear(&process, process_fields);
	process.program = labels.thread_name = strings_intern(import->profile->strings, header->command);
	process.pid = header->pid;
	labels.tid = header->tid;
	if (import_labels(import, &process, &labels, err) < 0 ||
	    import_counter(import, counter, &perf->counter, err) < 0)
		return -1;
	perf->is_in_sample = true;
	perf->value = header->period;
	perf->may_have_source = perf_parse_header_frame(header->rest, import->profile->strings, &frame);
	if (perf->may_have_source)
		*array_push(&perf->frames) = frame;
	return 0;
}

static void add_loss(struct profile *profile, const char *rest)
{
	const char *at = strpbrk(rest, "0123456789");
	uint64_t count;

	if (at && digits_take(&at, 10, &count) && count <= PROFILE_MAX_TOTAL)
		*array_push(&profile->losses) =
			(struct loss){ ABSENT, strings_intern(profile->strings, "perf"),
				       strings_intern(profile->strings, "its buffer was full"),
				       (int64_t)count };
}

/* After `perf record --buildid-mmap`, a mapping ends in "<BUILD-ID>]: MODE PATH". */
static void add_build_id(struct perf_reader *perf, char *rest)
{
	struct profile *profile = perf->import->profile;
	char *id = strchr(rest, '<'), *end = id ? id + 1 + strspn(id + 1, "0123456789abcdef") : NULL;
	const char *blank = end && string_starts(end, ">]: ") ? strchr(end + strlen(">]: "), ' ') : NULL;

	if (!blank)
		return;
	*end = '\0';
	const char *path = strings_intern(profile->strings, blank + 1);
	file_at(perf, path)->object = import_object(perf->import, path, id + 1);
}

/* Takes a header that is no sample's. Most such records do not bear on a profile. */
static void read_record(struct perf_reader *perf, const struct perf_header *header)
{
	const char *kind = header->event + strlen(PERF_RECORD_PREFIX);

	if (string_starts(kind, "LOST"))
		add_loss(perf->import->profile, header->rest);
	else if (!strcmp(kind, "MMAP2"))
		add_build_id(perf, header->rest);
	perf->is_in_record = !strcmp(kind, "NAMESPACES") || !strcmp(kind, "TEXT_POKE");
}

/* Reads a line that follows a sample's header. */
static int read_detail(struct perf_reader *perf, char *line, struct error *err)
{
	struct strings *strings = perf->import->profile->strings;
	bool may_be_source = perf->may_have_source;
	struct perf_frame frame;

	perf->may_have_source = false;
	if (perf_is_code_line(line) ||
	    (may_be_source &&
	     perf_parse_source_line(line, strings, &perf->frames.items[perf->frames.count - 1])))
		return 0;
	if (awaits_inlined_mark(perf) ||
	    !(perf_parse_frame(line, strings, &frame) || perf_parse_bare_frame(line, strings, &frame)))
		return fail_unknown_line(perf, err);
	if (!perf->has_chain)
		perf->frames.count = 0;
	perf->has_chain = perf->may_have_source = true;
	*array_push(&perf->frames) = frame;
	return perf->frames.count > PROFILE_MAX_DEPTH ? profile_refuse_depth(err) : 0;
}

static int read_line(struct perf_reader *perf, char *line, struct error *err)
{
	struct perf_header header;

	if (!perf_parse_header(line, &header)) {
		if (*line == '#' || perf->is_in_record)
			return 0;
		return perf->is_in_sample ? read_detail(perf, line, err) : fail_unknown_line(perf, err);
	}
	perf->is_in_record = false;
	if (close_sample(perf, err) < 0)
		return -1;
	if (!string_starts(header.event, PERF_RECORD_PREFIX))
		return open_sample(perf, &header, err);
	read_record(perf, &header);
	return 0;
}

static int read_perf(struct import *import, struct error *err)
{
	struct perf_reader perf = { .import = import };
	char *line;
	int rc;

	while ((rc = lines_next(&import->input->lines, &line, err)) > 0)
		if ((rc = read_line(&perf, line, err)) < 0)
			break;
	rc = rc ?: close_sample(&perf, err);
	import->profile->has_lineless_input |= !perf.has_sources;
	if (perf.lacks_periods)
		profile_warn(
			import->profile,
			"perf script printed no periods, so each sample counts as 1, and no ratio such as "
			"IPC is made of them; -F +period adds the periods.");
	table_free(&perf.files);
	array_free(&perf.frames);
	array_free(&perf.functions);
	return rc;
}

const struct input_format perf_script_input_format = { .name = "perf script's output",
						       .recognises = recognises,
						       .import = read_perf };
