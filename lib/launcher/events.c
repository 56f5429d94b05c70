/* events.c - tries perf events before the program starts, for -e and --list-events. */
#include "lib/launcher/launcher.h"

#include "lib/options/event_kinds.h"

#include <stdio.h>
#include <string.h>

enum { CAUSE_BYTES = 200 };

/* Returns whether the row's event works; if not, `cause` says why. */
static bool works(const struct event_kind_row *row, struct event *event, char cause[CAUSE_BYTES])
{
	static struct event_list list;
	struct text text = text_start(cause, CAUSE_BYTES);

	event_kinds_parse(&(struct option_list){ { row->name }, 1 }, &list, &text);
	*event = list.items[0];
	return event_probe(event, &text);
}

void launcher_list_events(void)
{
	char cause[CAUSE_BYTES], last_cause[CAUSE_BYTES] = "";
	struct event event;
	bool has_pmu = false;

	printf("%-24s %9s  %s\n", "EVENT", "PERIOD", "WHAT IT COUNTS");
	for (const struct event_kind_row *row = event_kind_rows; row->name; row++) {
		if (!works(row, &event, cause))
			continue;
		printf("%-24s %9lu  %s%s\n", row->name, row->period, row->help,
		       event.is_narrowed ? " (user mode only)" : "");
		has_pmu |= row->type != PERF_TYPE_SOFTWARE;
	}
	if (has_pmu)
		printf("%-24s %9s  %s\n", "rHEX", "", "an event of this CPU, by its code");
	for (const struct event_kind_row *row = event_kind_rows; row->name; row++) {
		if (works(row, &event, cause))
			continue;
		if (strcmp(cause, last_cause) != 0)
			printf("\nNot available, because %s:\n", cause);
		printf("  %s\n", row->name);
		memcpy(last_cause, cause, sizeof(cause));
	}
}

int launcher_check_events(const struct options *options, struct text *error)
{
	static struct event_list list;
	char cause[CAUSE_BYTES];
	struct text text = TEXT_IN(cause);

	if (event_kinds_parse(&options->events, &list, error) < 0)
		return 2;
	for (struct event *event = list.items; event < list.items + list.count; event++) {
		if (!event_probe(event, &text)) {
			text_format(error, "-e %s: %s", event->name, cause);
			return 1;
		}
	}
	return 0;
}
