/* perf_script.c - reads the text that `perf script` prints. Each sample starts with a header line:
 *	COMMAND [PID/]TID [[CPU]] [TIME:] [PERIOD] EVENT: [FRAME]
 * If call chains were recorded, a line follows for each frame, innermost first:
 *	ADDRESS SYMBOL[+OFFSET] (OBJECT) */
#include <ctype.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/read/import/import.h"

#define DIGITS "0123456789"

enum { MAX_WORDS = 16 };

struct sample_header {
	char *command, *event, *rest; /* they point into the line; `rest` follows the event */
	int64_t pid, tid;
	uint64_t period;
	bool has_period;
};

struct perf_frame {
	uint64_t address, symoff;
	const char *symbol, *path; /* interned; NULL if unknown */
	bool is_inlined;
};

/* The sample that is being read. It is complete at the next header, or at the end of the input. */
struct perf_sample {
	bool is_open;
	bool has_chain;     /* a frame line has been read, which replaces the frame in the header */
	bool lacks_periods; /* this or an earlier sample had no PERIOD */
	uint32_t counter;
	uint64_t value;
	ARRAY(struct perf_frame) frames;
};

/* True if the word, which ends at a blank, has only these characters and at least one digit. */
static bool is_made_of(const char *word, const char *characters)
{
	size_t length = strcspn(word, " \t");

	return strspn(word, characters) == length && strcspn(word, DIGITS) < length;
}

static bool is_time(const char *word)
{
	return is_made_of(word, DIGITS ".:") && word[strcspn(word, " \t") - 1] == ':';
}

static bool is_cpu(const char *word)
{
	return *word == '[' && is_made_of(word, DIGITS "[]-");
}

static bool is_event(const char *word)
{
	return isalpha((unsigned char)*word) &&
	       (word[strcspn(word, " \t") - 1] == ':' || string_starts(word, "PERF_RECORD_"));
}

/* A command may hold blanks and numbers, so the fields are taken backwards from words[event]. */
static bool take_fields(char *const *words, unsigned event, struct sample_header *header)
{
	unsigned at = event - 1;
	const char *period = NULL;

	if (at > 1 && is_made_of(words[at], DIGITS) &&
	    (is_time(words[at - 1]) || is_cpu(words[at - 1]) || is_made_of(words[at - 1], DIGITS "/-")))
		period = words[at--];
	at -= at > 1 && is_time(words[at]);
	at -= at > 1 && is_cpu(words[at]);
	if (!at || !is_made_of(words[at], DIGITS "/-"))
		return false;
	char *slash;
	*header = (struct sample_header){ .command = words[0],
					  .event = words[event],
					  .pid = ABSENT,
					  .tid = strtoll(words[at], &slash, 10),
					  .period = 1 };
	if (*slash == '/') {
		header->pid = header->tid;
		header->tid = strtoll(slash + 1, NULL, 10);
	}
	header->has_period = period != NULL;
	if (period && !digits_take(&period, 10, &header->period))
		header->period = UINT64_MAX;
	words[at - 1][strcspn(words[at - 1], " \t")] = '\0';
	header->rest = header->event + strcspn(header->event, " \t");
	if (*header->rest)
		*header->rest++ = '\0';
	return true;
}

/* Returns false, and leaves the line unchanged, if it is not a sample's header. */
static bool parse_header(char *line, struct sample_header *header)
{
	char *words[MAX_WORDS];

	for (unsigned count = 0; *line && count < MAX_WORDS; count++) {
		words[count] = line;
		if (count >= 2 && is_event(line) && take_fields(words, count, header))
			return true;
		line += strcspn(line, " \t");
		line += strspn(line, " \t");
	}
	return false;
}

static bool recognises(const struct input_start *start)
{
	char *line = xstrdup(start->line);
	struct sample_header header;
	/* Names in a line like "a;b 42" may look like these fields, but a header does not end in a count. */
	bool ends_in_count = strchr(line, ';') && is_made_of((strrchr(line, ' ') ?: line) + 1, DIGITS);
	bool found = !ends_in_count && parse_header(line, &header);

	free(line);
	return found;
}

/* Returns the parenthesis that opens the (OBJECT) at the end of the line, or NULL. */
static char *find_object(char *line)
{
	size_t open = 0;

	for (char *at = line + strlen(line); string_ends(line, ")") && --at > line;) {
		open += *at == ')';
		if (*at == '(' && --open == 0)
			return at[-1] == ' ' ? at : NULL;
	}
	return NULL;
}

static bool parse_frame(char *line, struct strings *strings, struct perf_frame *frame)
{
	const char *at = line + strspn(line, " \t");
	char *object = find_object(line);

	*frame = (struct perf_frame){ 0 };
	if (!object || !digits_take(&at, 16, &frame->address) || *at != ' ')
		return false;
	object[-1] = object[strlen(object) - 1] = '\0';
	char *symbol = line + (at - line) + strspn(at, " "), *plus = strrchr(symbol, '+');
	if (plus && string_starts(plus, "+0x")) {
		at = plus + strlen("+0x");
		if (digits_take(&at, 16, &frame->symoff) && !*at)
			*plus = '\0';
	}
	frame->is_inlined = !strcmp(++object, "inlined");
	frame->symbol = *symbol && strcmp(symbol, "[unknown]") != 0 ? strings_intern(strings, symbol) : NULL;
	frame->path = !frame->is_inlined && strcmp(object, "[unknown]") != 0 ? strings_intern(strings, object)
									     : NULL;
	return true;
}

/* At one address, perf prints the inlined functions first and then the function that contains them. Each such
 * run of lines becomes one frame, which gets its inline parents when it is first seen. */
static void push_frames(struct import *import, const struct perf_sample *sample)
{
	const struct perf_frame *frames = sample->frames.items;

	for (uint32_t first = 0, last = 0; first < sample->frames.count; first = ++last) {
		while (frames[last].is_inlined && last + 1 < sample->frames.count &&
		       frames[last + 1].address == frames[last].address)
			last++;
		const struct perf_frame *outer = &frames[last];
		struct frame frame =
			import_frame(import, outer->symbol || outer->path ? outer->symbol : "[unknown]",
				     input_object(import->profile, outer->path), outer->address);
		uint32_t known = import->profile->frames.count;

		if (outer->path && string_starts(outer->path, "[kernel"))
			frame.kind = FRAME_KERNEL;
		uint32_t index = profile_frame(import->profile, &frame);
		for (uint32_t inner = last; index == known && inner-- > first;) {
			frame.inline_parent = profile_inline_parent(import->profile, &frame);
			frame.name = frames[inner].symbol ?: frame.name;
			import->profile->frames.items[index] = frame;
		}
		*array_push(&import->stack) = index;
	}
}

static int close_sample(struct import *import, struct perf_sample *sample, struct error *err)
{
	uint32_t node;

	if (!sample->is_open)
		return 0;
	push_frames(import, sample);
	sample->is_open = sample->has_chain = false;
	sample->frames.count = 0;
	return import_node(import, &node, err)
		       ?: import_add(import, sample->counter, node, 1, sample->value, err);
}

/* Names the counter after the event: "cycles:u:" gives CYCLES and "sched:sched_switch:" SCHED_SCHED_SWITCH.
 * cpu-clock and task-clock give PERF_TICKS, if their periods say how much time a sample stands for. */
static struct counter counter_of(const struct sample_header *header)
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

/* Of the PERF_RECORD_ lines, which are not samples, only those that count lost events matter. */
static void add_loss(struct import *import, const struct sample_header *header)
{
	const char *at = strpbrk(header->rest, DIGITS);
	uint64_t count;

	if (string_starts(header->event, "PERF_RECORD_LOST") && at && digits_take(&at, 10, &count) &&
	    count <= PROFILE_MAX_TOTAL)
		*array_push(&import->profile->losses) =
			(struct loss){ ABSENT, strings_intern(import->profile->strings, "perf"),
				       strings_intern(import->profile->strings, "its buffer was full"),
				       (int64_t)count };
}

static int open_sample(struct import *import, struct perf_sample *sample, const struct sample_header *header,
		       struct error *err)
{
	struct labels labels = import->profile->labels.items[0];
	struct process process;
	struct perf_frame frame;

	if (string_starts(header->event, "PERF_RECORD_")) {
		add_loss(import, header);
		return 0;
	}
	struct counter counter = counter_of(header);
	record_clear(&process, process_fields);
	process.program = labels.thread_name = strings_intern(import->profile->strings, header->command);
	process.pid = header->pid < 0 ? ABSENT : header->pid;
	labels.tid = header->tid < 0 ? ABSENT : header->tid;
	if (import_labels(import, &process, &labels, err) < 0 ||
	    import_counter(import, counter, &sample->counter, err) < 0)
		return -1;
	sample->is_open = true;
	sample->value = header->period;
	sample->lacks_periods |= !header->has_period && counter.method == METHOD_SAMPLED;
	if (parse_frame(header->rest, import->profile->strings, &frame))
		*array_push(&sample->frames) = frame;
	return 0;
}

static int read_line(struct import *import, struct perf_sample *sample, char *line, struct error *err)
{
	struct sample_header header;
	struct perf_frame frame;

	if (parse_header(line, &header))
		return close_sample(import, sample, err) ?: open_sample(import, sample, &header, err);
	if (!sample->is_open || !parse_frame(line, import->profile->strings, &frame))
		return error_set(err, "%sneither a sample nor a frame with its address, symbol and (object)",
				 import->input->lines.unfinished ? "truncated: " : "");
	if (!sample->has_chain)
		sample->frames.count = 0;
	sample->has_chain = true;
	*array_push(&sample->frames) = frame;
	return sample->frames.count > PROFILE_MAX_DEPTH ? profile_refuse_depth(err) : 0;
}

static int read_perf(struct import *import, struct error *err)
{
	struct perf_sample sample = { 0 };
	char *line;
	int rc;

	import->profile->has_lineless_input = true;
	while ((rc = import_next_line(import, &line, err)) > 0)
		if ((rc = read_line(import, &sample, line, err)) < 0)
			break;
	rc = rc ?: close_sample(import, &sample, err);
	if (sample.lacks_periods)
		profile_warn(import->profile, "perf script printed no periods, so each sample counts as 1.");
	array_free(&sample.frames);
	return rc;
}

const struct input_format perf_script_input_format = { .name = "perf script's output",
						       .recognises = recognises,
						       .import = read_perf };
