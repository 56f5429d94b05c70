/* chrome.c - writes the traces of regions for Perfetto and chrome://tracing. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/driver/analysis.h"
#include "analyse/trace/chrome_events.h"
#include "analyse/trace/writer.h"

struct chrome {
	struct output out;
	struct strings *strings;
	uint64_t origin_ns;
	struct chrome_events events;
	uint64_t offset_ns;
	char **regions; /* by region: its name and category as JSON members */
	struct message_pairs pairs;
};

static void *open_chrome(const struct request *request, uint64_t origin_ns, struct strings *strings,
			 struct error *err)
{
	struct chrome *chrome = allocate(1, sizeof(*chrome));

	*chrome = (struct chrome){ .strings = strings, .origin_ns = origin_ns };
	if (output_guard_open(request, &chrome->out, err) < 0) {
		free(chrome);
		return NULL;
	}
	chrome_events_open(&chrome->events, chrome->out.stream);
	return chrome;
}

/* A message is a flow, which viewers draw as an arrow from the call that sent it to the one that received it.
 */
static void put_message(struct chrome *chrome, const struct trace_message *message, uint64_t ns)
{
	if (!message->members)
		return;

	const bool is_receipt = message_is_receipt(message);

	chrome_events_begin(&chrome->events, is_receipt ? 'f' : 's', chrome->offset_ns + ns);
	fprintf(chrome->out.stream,
		",\"name\":\"message\",\"cat\":\"MPI\",\"id\":\"0x%" PRIx64 "\"%s,\"args\":{\"%s\":%" PRIu64
		",\"tag\":%" PRIu64 ",\"bytes\":%" PRIu64 "}}",
		message_pairs_id(&chrome->pairs, message), is_receipt ? ",\"bp\":\"e\"" : "",
		is_receipt ? "from" : "to",
		trace_group_member(trace_members_peers(message->members), message->peer), message->tag,
		message->bytes);
}

static void add_to_pairs(void *pairs, const struct trace_step *step)
{
	if (step->message && step->message->members)
		message_pairs_add(pairs, step->message);
}

/* A range may part a send from its receipt, so they are counted over the whole trace. */
static struct message_pairs pair_messages(const struct trace *trace)
{
	struct message_pairs pairs = { 0 };
	struct trace whole = *trace;

	whole.has_range = false;
	whole.from_ns = 0;
	for (uint32_t i = 0; i < trace->threads.count && trace->members.count; i++)
		trace_walk(&whole, &trace->threads.items[i], add_to_pairs, &pairs);
	message_pairs_settle(&pairs);
	return pairs;
}

static void put_step(void *context, const struct trace_step *step)
{
	static const char phases[] = { [STEP_ENTER] = 'B', [STEP_EXIT] = 'E', [STEP_FULL] = 'i' };
	struct chrome *chrome = context;
	FILE *out = chrome->out.stream;

	if (step->message) {
		put_message(chrome, step->message, step->ns);
		return;
	}
	chrome_events_begin(&chrome->events, phases[step->kind], chrome->offset_ns + step->ns);
	if (step->kind != STEP_FULL) /* speedscope ignores an end that lacks the name */
		fputs(chrome->regions[step->region], out);
	if (step->kind == STEP_FULL)
		fputs(",\"s\":\"t\",\"name\":\"" TRACE_FULL_TEXT "\"", out);
	if (step->is_cut)
		fprintf(out, ",\"args\":{\"%s\":true}",
			step->kind == STEP_ENTER ? "began earlier" : "unfinished");
	fputc('}', out);
}

/* Returns, for free(), the JSON members that describe a region. Its groups become categories, which the
 * format joins with commas. */
static char *region_members(const struct trace_region *region)
{
	char *text = NULL, *groups = xstrdup(region->groups), *rest = NULL;
	char *categories = allocate(strlen(groups) + 1, 1), *end = categories;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		xmalloc_failed(BUFSIZ);
	for (char *group = strtok_r(groups, " \t\r\n,", &rest); group;
	     group = strtok_r(NULL, " \t\r\n,", &rest))
		end = stpcpy(stpcpy(end, *categories ? "," : ""), group);
	fputs(",\"name\":", out);
	text_put_json(region->name, out);
	if (*categories) {
		fputs(",\"cat\":", out);
		text_put_json(categories, out);
	}
	if (fclose(out) != 0)
		xmalloc_failed(size);
	free(categories);
	free(groups);
	return text;
}

static int add(void *state, const struct trace *trace, struct error *err)
{
	struct chrome *chrome = state;

	(void)err;
	chrome->regions = allocate(trace->regions.count, sizeof(*chrome->regions));
	for (uint32_t i = 0; i < trace->regions.count; i++)
		chrome->regions[i] = region_members(&trace->regions.items[i].region);
	chrome->pairs = pair_messages(trace);
	chrome->offset_ns = trace->process.begin_ns - chrome->origin_ns;
	for (uint32_t i = 0; i < trace->threads.count && !ferror(chrome->out.stream); i++) {
		const struct trace_thread *thread = &trace->threads.items[i];

		chrome_events_track(&chrome->events,
				    i ? NULL : trace_process_title(&trace->process, chrome->strings),
				    trace_thread_title(thread, chrome->strings));
		trace_walk(trace, thread, put_step, chrome);
	}
	for (uint32_t i = 0; i < trace->regions.count; i++)
		free(chrome->regions[i]);
	free(chrome->regions);
	array_free(&chrome->pairs.messages);
	return 0;
}

static int close_chrome(void *state, const struct notes *notes, struct error *err)
{
	struct chrome *chrome = state;

	if (notes)
		chrome_events_close(&chrome->events, chrome->origin_ns, notes);
	int rc = output_finish(&chrome->out, notes ? 0 : -1, err);
	free(chrome);
	return rc;
}

const struct trace_writer chrome_writer = { open_chrome, add, close_chrome };
