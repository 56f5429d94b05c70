/* reader.h - the state of reading one dump, shared by dump.c, which reads nodes, and the files that read
 * facts. */
#ifndef ANALYSE_READ_DUMP_DUMP_READER_H
#define ANALYSE_READ_DUMP_DUMP_READER_H

#include "analyse/read/dump/dump.h"

/* What an F id stands for. */
struct file_slot {
	const char *path; /* NULL while undefined */
	uint32_t object;  /* NO_INDEX until it is needed */
};

/* What a V id stands for. */
struct counter_slot {
	uint32_t column;
	bool is_kept, is_chosen;
	int64_t period; /* in this dump; 0 while undefined */
};

/* What the frame and inline facts said of a frame that is still to be defined. */
struct frame_note {
	int64_t index;
	struct frame frame;
	bool has_recorded_name, has_kind;
	uint32_t inline_count;
};

struct inline_note {
	const char *name, *source;
	uint32_t line;
};

/* A fact's node can recur, like any other. */
struct fact_slot {
	char *text; /* still escaped; the reader's */
	uint32_t file;
};

struct reader {
	struct profile *profile;
	const struct read_options *options;
	const char *name;
	bool is_refusal; /* the failure is not damage, so there is nothing to salvage */

	unsigned base;
	int64_t tick_ns;
	struct process header_process;
	bool is_ipp, is_merged, ended;
	uint64_t node_lines;

	ARRAY(struct file_slot) files;
	ARRAY(struct counter_slot) counters;
	ARRAY(uint32_t) frames; /* by FN id: a frame, FACT_BIT plus an index of facts, or 0 while undefined */
	ARRAY(struct fact_slot) facts;
	ARRAY(uint32_t) stack;                 /* the latest node at each depth */
	int64_t periods[PROFILE_MAX_COUNTERS]; /* by column; 0 unless this dump has the counter */

	ARRAY(struct frame_note) frame_notes;
	ARRAY(struct inline_note) inlines;
	uint32_t next_frame_note, next_inline;
	int64_t frames_defined;
	struct rank_set summed_ranks;   /* those of this dump that are wanted */
	ARRAY(uint32_t) indexed_frames; /* if there are any: the frames in order of definition */

	bool has_process;
	bool skips;               /* what follows is of no rank that is wanted */
	int64_t process;          /* an index, or ABSENT */
	struct rank_spill *spill; /* takes that process's amounts, or is NULL */
	struct labels labels;
	uint32_t labels_index; /* NO_INDEX until it is needed */
};

/* Acts on one fact: "key=value", still escaped, which is changed. `file` is that of its node. */
int facts_apply(struct reader *reader, char *fact, struct file_slot *file, struct error *err);

/* Makes the process the one that later facts and trees belong to. */
int facts_enter_process(struct reader *reader, const struct process *process, struct error *err);

/* Gives the slot for a counter of this dump, which is declared as igprof would mean it if no fact has. */
int facts_find_counter(struct reader *reader, const char *name, struct counter_slot *slot, struct error *err);

/* These read the values of the facts summed-ranks and rank-costs. */
int rank_costs_declare(struct reader *reader, const char *list, struct error *err);
int rank_costs_read(struct reader *reader, char *fields, struct error *err);

#endif
