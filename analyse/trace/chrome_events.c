#include "analyse/trace/chrome_events.h"

#include <inttypes.h>

#include "analyse/base/text.h"

void chrome_events_open(struct chrome_events *events, FILE *out)
{
	*events = (struct chrome_events){ .out = out };
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
}

static void begin_event(struct chrome_events *events, char phase)
{
	fprintf(events->out, "%s{\"ph\":\"%c\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64,
		events->has_events ? ",\n" : "\n", phase, events->pid, events->tid);
	events->has_events = true;
}

static void put_title(struct chrome_events *events, const char *kind, const char *title)
{
	begin_event(events, 'M');
	fprintf(events->out, ",\"name\":\"%s_name\",\"args\":{\"name\":", kind);
	text_put_json(title, events->out);
	fputs("}}", events->out);
	begin_event(events, 'M');
	fprintf(events->out, ",\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%" PRIu64 "}}", kind,
		events->tid);
}

void chrome_events_track(struct chrome_events *events, const char *process_title, const char *thread_title)
{
	events->tid++;
	if (process_title) {
		events->pid = events->tid;
		put_title(events, "process", process_title);
	}
	put_title(events, "thread", thread_title);
}

void chrome_events_begin(struct chrome_events *events, char phase, uint64_t time_ns)
{
	begin_event(events, phase);
	fprintf(events->out, ",\"ts\":%" PRIu64 ".%03" PRIu64, time_ns / 1000, time_ns % 1000);
}

void chrome_events_close(const struct chrome_events *events, uint64_t origin_ns, const struct notes *notes)
{
	fprintf(events->out, "\n],\"otherData\":{\"origin-ns\":\"%" PRIu64 "\",\"notes\":", origin_ns);
	text_put_json_list(notes->sentences.items, notes->sentences.count, events->out);
	fputs("}}\n", events->out);
}
