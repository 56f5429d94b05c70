/* chrome.c - writes the traces of regions for Perfetto and chrome://tracing. */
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

static void put_step(void *context, const struct trace_step *step)
{
	static const char phases[] = { [STEP_ENTER] = 'B', [STEP_EXIT] = 'E', [STEP_FULL] = 'i' };
	struct chrome *chrome = context;
	FILE *out = chrome->out.stream;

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
