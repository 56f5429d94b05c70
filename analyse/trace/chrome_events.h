/* chrome_events.h - spells the Trace Event format, which Perfetto and chrome://tracing read. */
#ifndef ANALYSE_TRACE_CHROME_EVENTS_H
#define ANALYSE_TRACE_CHROME_EVENTS_H

#include <stdio.h>

#include "analyse/model/notes.h"

struct chrome_events {
	FILE *out;
	/* The current track. Real pids and tids repeat from host to host and across exec, so the tracks are
	 * numbered instead. As on Linux, a process has the number of its first thread. */
	uint64_t pid, tid;
	bool has_events;
};

void chrome_events_open(struct chrome_events *events, FILE *out);

/* Starts the next track, and with it the next process unless that title is NULL. */
void chrome_events_track(struct chrome_events *events, const char *process_title, const char *thread_title);

/* Starts an event of the current track. The caller adds its other members and the closing brace. */
void chrome_events_begin(struct chrome_events *events, char phase, uint64_t time_ns);

/* `origin_ns` is the time since 1970 from which the events count. */
void chrome_events_close(const struct chrome_events *events, uint64_t origin_ns, const struct notes *notes);

#endif
