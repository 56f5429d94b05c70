#include "analyse/trace/log.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/base/input_stream.h"
#include "analyse/base/libiberty.h"
#include "analyse/base/varint.h"
#include "analyse/model/ranks.h"
#include "analyse/model/records.h"

#define MAX_TIME (UINT64_C(1) << 62)
#define FNV_BASIS UINT32_C(2166136261)
#define FNV_PRIME UINT32_C(16777619)

enum { VERSION = 2, MAX_TEXT = 4096 };
enum record_type { RECORD_END = 1, RECORD_PROCESS, RECORD_REGION, RECORD_EVENTS, RECORD_MEMBERS };
enum event_kind { EVENT_EXIT, EVENT_ENTER, EVENT_EXIT_UNLOGGED, EVENT_FULL, EVENT_MESSAGE, EVENT_BITS = 2 };

/* The bytes that are left to read. After a fault, every field reads as 0 or as empty. */
struct byte_cursor {
	const uint8_t *at, *end;
	bool failed;
};

static uint64_t fail(struct byte_cursor *cursor)
{
	cursor->failed = true;
	cursor->at = cursor->end;
	return 0;
}

static uint64_t take_number(struct byte_cursor *cursor)
{
	const uint8_t *start = cursor->at;
	uint64_t number;

	/* The tenth byte may hold only the 64th bit. */
	if (!varint_take(&cursor->at, cursor->end, &number) ||
	    (cursor->at - start == VARINT_MAX_BYTES && cursor->at[-1] > 1))
		return fail(cursor);
	return number;
}

static struct byte_cursor take_bytes(struct byte_cursor *cursor)
{
	uint64_t size = take_number(cursor);

	if (size > (size_t)(cursor->end - cursor->at))
		size = fail(cursor);
	cursor->at += size;
	return (struct byte_cursor){ cursor->at - size, cursor->at, cursor->failed };
}

static const char *take_text(struct byte_cursor *cursor, struct strings *strings)
{
	struct byte_cursor text = take_bytes(cursor);
	size_t size = (size_t)(text.end - text.at);

	if (size > MAX_TEXT || memchr(text.at, 0, size))
		size = fail(cursor);
	return strings_format(strings, "%.*s", (int)size, size ? (const char *)text.at : "");
}

static bool take_magic(struct byte_cursor *file)
{
	if ((size_t)(file->end - file->at) < strlen(TRACE_MAGIC) ||
	    memcmp(file->at, TRACE_MAGIC, strlen(TRACE_MAGIC)) != 0)
		return false;
	file->at += strlen(TRACE_MAGIC);
	return true;
}

static int take_process(struct byte_cursor *file, struct trace_process *process, const char *name,
			struct strings *strings, struct error *err)
{
	uint64_t version = take_number(file), type = take_number(file);
	struct byte_cursor fields = take_bytes(file);

	if (version > VERSION)
		return error_set(err, "%s: is a trace of version %" PRIu64 ", and this ipp reads only %d",
				 name, version, VERSION);
	process->version = version;
	process->run = take_text(&fields, strings);
	process->host = take_text(&fields, strings);
	process->pid = take_number(&fields);
	process->start_ns = take_number(&fields);
	process->rank_plus_1 = take_number(&fields);
	process->ranks = take_number(&fields);
	process->program = take_text(&fields, strings);
	process->command = take_text(&fields, strings);
	process->end = take_text(&fields, strings);
	process->begin_ns = take_number(&fields);
	process->duration_ns = take_number(&fields);
	process->duration_ticks = take_number(&fields);
	process->dropped = take_number(&fields);
	if (!version || type != RECORD_PROCESS || fields.failed ||
	    (process->rank_plus_1 | process->ranks) > RANK_MAX ||
	    (process->begin_ns | process->duration_ns | process->duration_ticks) >= MAX_TIME)
		return error_set(err, "%s: the trace's header is cut short or damaged", name);
	return 0;
}

int trace_peek(struct trace_process *process, FILE *stream, const char *name, struct strings *strings,
	       struct error *err)
{
	struct input_stream *input = input_stream_open(stream);
	size_t size = 0;
	const uint8_t *start = (const uint8_t *)input_stream_peek(input, &size);
	struct byte_cursor file = { start, start + size, false };
	int found = take_magic(&file) ? take_process(&file, process, name, strings, err) ?: 1 : 0;

	input_stream_close(input);
	return found;
}

static void take_region(struct trace *trace, struct byte_cursor *fields, struct strings *strings)
{
	struct trace_definition definition = { .id = take_number(fields) };

	definition.region.name = take_text(fields, strings);
	definition.region.groups = take_text(fields, strings);
	definition.region.file = take_text(fields, strings);
	definition.region.line = take_number(fields);
	if (!fields->failed)
		(void)table_intern(&trace->regions, &definition, sizeof(definition.id));
}

static void take_group(struct trace_group *group, struct byte_cursor *fields)
{
	for (uint64_t length; (length = take_number(fields));) {
		uint64_t first = take_number(fields);

		if (length > RANK_MAX - group->size || first > RANK_MAX - length)
			fail(fields);
		else
			trace_group_add(group, first, length);
	}
}

static void free_members(const struct trace_members *members)
{
	array_free(&members->local.runs);
	array_free(&members->remote.runs);
}

static void take_members(struct trace *trace, struct byte_cursor *fields)
{
	struct trace_members members = { .id = take_number(fields) };
	const uint32_t known = trace->members.count;

	take_group(&members.local, fields);
	take_group(&members.remote, fields);
	members.own_rank = take_number(fields);
	if (!members.local.size || members.own_rank > RANK_MAX)
		fail(fields);
	if (fields->failed || table_intern(&trace->members, &members, sizeof(members.id)) < known)
		free_members(&members);
}

static void take_events(struct trace *trace, struct byte_cursor *fields, struct strings *strings)
{
	struct trace_thread read = { .number = take_number(fields) };

	read.tid = take_number(fields);
	read.name = take_text(fields, strings);
	uint64_t ticks = take_number(fields);
	if (fields->failed)
		return;
	struct trace_thread *thread = table_entry(&trace->threads, &read, sizeof(read.number));

	thread->name = read.name;
	*array_push(&thread->spans) = (struct trace_span){ fields->at, fields->end, ticks };
}

static uint32_t checksum(const uint8_t *at, const uint8_t *end)
{
	uint32_t sum = FNV_BASIS;

	while (at < end)
		sum = (sum ^ *at++) * FNV_PRIME;
	return sum;
}

/* Reads the records after the header. Returns a phrase that says what is wrong with them, or NULL. */
static const char *take_records(struct trace *trace, struct byte_cursor *file, struct strings *strings)
{
	for (;;) {
		const uint8_t *start = file->at;
		uint64_t type = take_number(file);
		struct byte_cursor fields = take_bytes(file);

		if (file->failed)
			return "the trace is cut short";
		if (type == RECORD_END && take_number(&fields) != checksum(trace->bytes, start))
			return "the trace is damaged: its checksum is wrong";
		if (type == RECORD_END)
			return file->at == file->end ? NULL
						     : "something follows the end of the trace; each process "
						       "needs a file of its own";
		if (type == RECORD_REGION)
			take_region(trace, &fields, strings);
		else if (type == RECORD_EVENTS)
			take_events(trace, &fields, strings);
		else if (type == RECORD_MEMBERS && trace->process.version >= 2)
			take_members(trace, &fields);
		if (fields.failed || type == RECORD_PROCESS || !type)
			return strings_format(strings, "the trace is damaged at byte %td",
					      start - trace->bytes);
	}
}

struct event_decoder {
	const struct trace *trace;
	const struct trace_thread *thread;
	uint32_t next_span;
	struct byte_cursor events;

	/* These describe the event that was decoded last. */
	enum event_kind kind;
	uint32_t region;
	uint64_t ticks;
	struct trace_message message;
};

static uint32_t find_region(const struct trace *trace, uint64_t id)
{
	uint32_t index = COUNT_UP_TO(trace->regions.items, trace->regions.count, id, id) - 1;

	return index != NO_INDEX && trace->regions.items[index].id == id ? index : NO_INDEX;
}

static void take_message(const struct trace *trace, struct byte_cursor *events, struct trace_message *message)
{
	const uint64_t kind = take_number(events);

	*message = (struct trace_message){ (enum message_kind)kind, .number = take_number(events) };
	if (kind >= MESSAGE_KINDS)
		fail(events);
	if (kind > MESSAGE_IRECV)
		return;

	const uint64_t id = take_number(events);
	const uint32_t index = COUNT_UP_TO(trace->members.items, trace->members.count, id, id) - 1;

	message->members = index != NO_INDEX && trace->members.items[index].id == id
				   ? &trace->members.items[index]
				   : NULL;
	message->serial = take_number(events);
	message->peer = take_number(events);
	message->tag = take_number(events);
	message->bytes = take_number(events);
	if (!message->members || message->peer >= trace_members_peers(message->members)->size ||
	    message->tag > INT32_MAX)
		fail(events);
}

/* Decodes the thread's next event. Returns false at the end, and also on damage, which sets events.failed. */
static bool decode_next(struct event_decoder *decoder)
{
	uint64_t limit = decoder->trace->process.duration_ticks;

	while (decoder->events.at == decoder->events.end) {
		if (decoder->next_span == decoder->thread->spans.count)
			return false;
		const struct trace_span *span = &decoder->thread->spans.items[decoder->next_span++];

		decoder->events = (struct byte_cursor){ span->start, span->end, false };
		if (span->ticks > decoder->ticks)
			decoder->ticks = span->ticks < limit ? span->ticks : limit;
	}
	uint64_t word = take_number(&decoder->events);

	decoder->kind = word & ((1 << EVENT_BITS) - 1);
	decoder->ticks += word >> EVENT_BITS;
	if (decoder->ticks > limit) /* a thread may run on while a slow file is written */
		decoder->ticks = limit;
	if (decoder->kind == EVENT_ENTER || decoder->kind == EVENT_EXIT_UNLOGGED) {
		uint64_t id = take_number(&decoder->events);

		decoder->region = find_region(decoder->trace, id);
		if (!id && decoder->kind == EVENT_ENTER && decoder->trace->process.version >= 2) {
			decoder->kind = EVENT_MESSAGE;
			take_message(decoder->trace, &decoder->events, &decoder->message);
		} else if (decoder->region == NO_INDEX) {
			fail(&decoder->events);
		}
	}
	return !decoder->events.failed;
}

/* Counts the thread's events up to the first damaged one, and finds the regions that were open when the log
 * began. Returns false if an event is damaged. */
static bool check_thread(const struct trace *trace, struct trace_thread *thread)
{
	struct event_decoder decoder = { .trace = trace, .thread = thread };

	for (uint64_t depth = 0; decode_next(&decoder); thread->sound_events++) {
		if (decoder.kind == EVENT_ENTER)
			depth++;
		if (decoder.kind == EVENT_EXIT && !depth--)
			return false;
		if (decoder.kind == EVENT_EXIT_UNLOGGED) {
			*array_push(&thread->open_before) = decoder.region;
			depth = 0;
		}
	}
	return !decoder.events.failed;
}

/* Reads the file into trace->bytes and returns its size; it stops early if the file is no trace. After a read
 * error, *cause is set and the bytes before the error are kept. */
static size_t read_all(struct trace *trace, FILE *stream, struct strings *strings, const char **cause)
{
	struct input_stream *input = input_stream_open(stream);
	struct error err;
	size_t size = 0, room = 0;
	ssize_t got;

	do {
		if (size == room)
			trace->bytes = xrealloc(trace->bytes, room = 2 * room + INPUT_STREAM_PEEK_SIZE);
		got = input_stream_read(input, (char *)trace->bytes + size,
					room - size < INT32_MAX ? room - size : INT32_MAX, &err);
		size += got > 0 ? (size_t)got : 0;
	} while (got > 0 &&
		 (size < strlen(TRACE_MAGIC) || !memcmp(trace->bytes, TRACE_MAGIC, strlen(TRACE_MAGIC))));
	*cause = got < 0 ? strings_intern(strings, err.message) : NULL;
	input_stream_close(input);
	return size;
}

int trace_read(struct trace *trace, FILE *stream, const char *name, bool salvage, struct notes *notes,
	       struct error *err)
{
	const char *cause;
	size_t size = read_all(trace, stream, notes->strings, &cause);
	struct byte_cursor file = { trace->bytes, trace->bytes + size, false };

	if (!take_magic(&file))
		return error_set(err, "%s: %s", name, cause ?: "is not a trace of ipp --trace");
	if (take_process(&file, &trace->process, name, notes->strings, err) < 0)
		return -1;
	const char *fault = take_records(trace, &file, notes->strings);

	cause = cause ?: fault;
	array_sort(&trace->regions, compare_first_uint64, NULL);
	array_sort(&trace->members, compare_first_uint64, NULL);
	array_sort(&trace->threads, compare_first_uint64, NULL);
	for (uint32_t i = 0; i < trace->threads.count; i++)
		if (!check_thread(trace, &trace->threads.items[i]) && !cause)
			cause = strings_format(notes->strings, "the events of thread %" PRIu64 " are damaged",
					       trace->threads.items[i].number);
	if (cause && !salvage)
		return error_set(err, "%s: %s; --salvage uses what can be read", name, cause);
	if (cause)
		notes_add(notes, "%s: %s. What could be read is used, and may be wrong.", name, cause);
	return 0;
}

void trace_free(struct trace *trace)
{
	for (uint32_t i = 0; i < trace->threads.count; i++) {
		array_free(&trace->threads.items[i].spans);
		array_free(&trace->threads.items[i].open_before);
	}
	for (uint32_t i = 0; i < trace->members.count; i++)
		free_members(&trace->members.items[i]);
	table_free(&trace->members);
	table_free(&trace->threads);
	table_free(&trace->regions);
	free(trace->bytes);
	*trace = (struct trace){ 0 };
}

struct step_walk {
	const struct trace *trace;
	trace_visitor *visit;
	void *context;
	enum { BEFORE_RANGE, IN_RANGE, AFTER_RANGE } position;
	ARRAY(uint32_t) open;
};

static void visit_step(const struct step_walk *walk, struct trace_step step)
{
	if (walk->position == IN_RANGE)
		walk->visit(walk->context, &step);
}

/* Cuts the open regions at each end of the range that lies before this time. */
static void advance(struct step_walk *walk, uint64_t ns)
{
	const struct trace *trace = walk->trace;

	if (walk->position == BEFORE_RANGE && (int64_t)ns >= trace->from_ns) {
		walk->position = IN_RANGE;
		for (uint32_t i = 0; i < walk->open.count; i++)
			visit_step(walk, (struct trace_step){ STEP_ENTER, true, walk->open.items[i],
							      (uint64_t)trace->from_ns, NULL });
	}
	if (trace->has_range && walk->position == IN_RANGE && (int64_t)ns > trace->to_ns) {
		for (uint32_t i = walk->open.count; i--;)
			visit_step(walk, (struct trace_step){ STEP_EXIT, true, walk->open.items[i],
							      (uint64_t)trace->to_ns, NULL });
		walk->position = AFTER_RANGE;
	}
}

static void enter(struct step_walk *walk, uint32_t region, uint64_t ns, bool is_cut)
{
	*array_push(&walk->open) = region;
	visit_step(walk, (struct trace_step){ STEP_ENTER, is_cut, region, ns, NULL });
}

static void leave_to(struct step_walk *walk, uint32_t depth, uint64_t ns, bool is_cut)
{
	while (walk->open.count > depth)
		visit_step(walk, (struct trace_step){ STEP_EXIT, is_cut, walk->open.items[--walk->open.count],
						      ns, NULL });
}

void trace_walk(const struct trace *trace, const struct trace_thread *thread, trace_visitor *visit,
		void *context)
{
	const struct trace_process *process = &trace->process;
	struct event_decoder decoder = { .trace = trace, .thread = thread };
	struct step_walk walk = { .trace = trace, .visit = visit, .context = context };
	uint32_t unlogged = thread->open_before.count;

	advance(&walk, 0);
	for (uint32_t i = unlogged; i--;)
		enter(&walk, thread->open_before.items[i], 0, true);
	for (uint64_t i = 0; i < thread->sound_events && decode_next(&decoder); i++) {
		uint64_t ns = (uint64_t)((unsigned __int128)decoder.ticks * process->duration_ns /
					 (process->duration_ticks ?: 1));

		advance(&walk, ns);
		if (decoder.kind == EVENT_ENTER)
			enter(&walk, decoder.region, ns, false);
		else if (decoder.kind == EVENT_FULL)
			visit_step(&walk, (struct trace_step){ STEP_FULL, false, NO_INDEX, ns, NULL });
		else if (decoder.kind == EVENT_MESSAGE)
			visit_step(&walk, (struct trace_step){ STEP_MESSAGE, false, NO_INDEX, ns,
							       &decoder.message });
		else
			leave_to(&walk, decoder.kind == EVENT_EXIT ? walk.open.count - 1 : --unlogged, ns,
				 false);
	}
	advance(&walk, process->duration_ns);
	leave_to(&walk, 0, process->duration_ns, true);
	array_free(&walk.open);
}
