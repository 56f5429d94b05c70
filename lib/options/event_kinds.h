/* event_kinds.h - the perf events that -e knows, and the test of whether one works here. The launcher and the
 * library both use this. Nothing here allocates. */
#ifndef LIB_OPTIONS_EVENT_KINDS_H
#define LIB_OPTIONS_EVENT_KINDS_H

#include "lib/options/options.h"

#include <linux/perf_event.h>

enum { EVENTS_MAX = 16, EVENT_NAME_BYTES = 32 };

/* Shorter periods would leave the program no time between samples. */
enum { EVENT_SHORTEST_NS = 100000 };

struct event_kind_row {
	const char *name, *alias, *help;
	uint32_t type, config;
	bool in_scheduler; /* it happens only in the kernel, in the middle of a wait */
	uint64_t period, least_period;
};

/* Ends with a row that has no name. */
extern HIDDEN const struct event_kind_row event_kind_rows[];

struct event {
	char name[EVENT_NAME_BYTES], counter[EVENT_NAME_BYTES]; /* page-faults, PAGE_FAULTS */
	uint32_t type;
	uint64_t config, period;
	bool in_scheduler, in_user, in_kernel;
	bool is_narrowed; /* kernel mode was wanted too, but is not allowed */
};

struct event_list {
	struct event items[EVENTS_MAX];
	unsigned count;
};

/* Parses the values of -e into `list`. Returns 0, or -1 with a message in `error`. */
int event_kinds_parse(const struct option_list *words, struct event_list *list, struct text *error);

struct perf_event_attr event_kinds_attributes(const struct event *event);

/* Opens the event on the calling thread and closes it again, so a descriptor is in use for a moment. If
 * kernel mode is refused, it narrows the event to user mode. Returns whether the event works, and if not adds
 * the likely reason to `cause`. This is in event_probe.c. */
bool event_probe(struct event *event, struct text *cause);

/* The task clock as an event that samples only user mode, or else only the kernel. */
struct event event_kinds_clock(uint64_t period_ns, bool in_user);

#endif
