/* merged_times.h - writes the facts on time and on the resident size for merged.c. Each process keeps the
 * bins of its own dump, and the sum of ranks has bins that depend only on those ranks, so merging is
 * associative. */
#ifndef ANALYSE_REPORT_EXPORT_MERGED_TIMES_H
#define ANALYSE_REPORT_EXPORT_MERGED_TIMES_H

#include "analyse/model/times.h"
#include "analyse/report/export/dump_text.h"

struct timed_column {
	struct timed_list list;
	uint32_t *starts; /* by place, its first item in the list; NULL if the column has no times */
};

struct waiting_amount {
	uint32_t column, place;
};

struct positioned_run {
	uint64_t position; /* at which its process is written */
	uint32_t run;
};

/* The runs of one of the profile's packed lists, in the order of writing. */
struct run_queue {
	const struct packed_list *list;
	ARRAY(struct positioned_run) runs;
	uint32_t next;
};

struct merged_times {
	const struct profile *profile;
	struct dump_text *text;
	struct timed_column *columns;
	ARRAY(struct waiting_amount) waiting; /* the amounts that are written, but not their times */
	uint32_t *stack_indices;              /* by node: its first line with values in the sum, plus one */
	uint32_t summed_lines;
	struct run_queue points, stretches;
};

/* The profile must have been loaded with TIMES_AS_RECORDED. `process_positions` is by process. */
void merged_times_init(struct merged_times *times, const struct profile *profile, struct dump_text *text,
		       const uint32_t *process_positions);
void merged_times_free(struct merged_times *times);

/* Whether the amount must be written even if it is 0, because changes cancel in it. */
bool merged_times_has_parts(const struct merged_times *times, uint32_t column, uint32_t place);

/* Call the first after each amount, and the second after each line that has had amounts. */
void merged_times_after_amount(struct merged_times *times, uint32_t column, uint32_t place);
void merged_times_after_line(struct merged_times *times, uint32_t node, bool is_summed);

/* These go around the trees of each process, in the order of their positions. The process is ABSENT for the
 * trees that come before the first. */
void merged_times_begin_process(struct merged_times *times, int64_t process);
void merged_times_end_process(struct merged_times *times, int64_t process);

/* Writes the time-error facts. */
void merged_times_put_errors(const struct merged_times *times);

#endif
