/* dump_reader.h - the state of reading one dump, private to this folder. ipp-dump(5) defines the format.
 *
 * dump.c takes the lines in turn, and syntax.c splits each into its parts. nodes.c looks up a line's ids,
 * adds its node to the call tree and adds its amounts. A node whose name starts with "ipp:" is a fact
 * instead, which goes to facts.c. frames.c builds the frames, rank_costs.c reads the facts about summed
 * MPI ranks, times.c those about time, and traffic.c those about messages and files. Functions that return
 * int give 0, or -1 with a cause that names no file or line. */
#ifndef ANALYSE_READ_DUMP_DUMP_READER_H
#define ANALYSE_READ_DUMP_DUMP_READER_H

#include "analyse/read/common/input_format.h"
#include "analyse/read/dump/syntax.h"

/* An item of dump_reader.frames has one of these bits if its FN id stands for a fact or for a path. */
#define FACT_BIT (UINT32_C(1) << 31)
#define PATH_BIT (UINT32_C(1) << 30)

/* What an F id stands for. */
struct file_slot {
	const char *path; /* NULL until the id is defined */
	uint32_t object;  /* NO_INDEX until an object fact or a frame refers to the file */
};

/* What a V id stands for. */
struct counter_slot {
	uint32_t column;         /* NO_INDEX if the options leave the counter out */
	bool is_timed;           /* its amounts join the queue for their times */
	bool may_fall;           /* its counts and values are signed, as in a merged dump of a range */
	bool is_kept, is_chosen; /* as read_keeps_counter() and read_chooses_counter() say */
	int64_t period;          /* in this dump; 0 until the id is defined */
};

/* What the FN id of a fact stands for. It is kept because a later line may repeat the fact by id. */
struct fact_slot {
	char *text; /* "key=value", still escaped; the reader owns it. NULL if it must not be repeated. */
	uint32_t file;
};

/* What the FN id of a path stands for. Only a path that has a value enters the profile, since a merged dump
 * has no others, and they would make the grouping depend on earlier merges. */
struct path_slot {
	char *name;      /* the reader owns it */
	uint32_t number; /* in the profile; 0 until it is used */
};

/* A frame fact, which is kept until the node that defines its frame is read. */
struct pending_frame {
	int64_t index; /* counts the dump's frames in order of definition */
	struct frame frame;
	bool has_recorded_name, has_kind, is_path;
	uint32_t inline_count; /* how many inline facts followed it */
};

struct pending_inline {
	const char *name, *source;
	uint32_t line;
};

struct queued_amount {
	struct spilled_amount item;
	uint32_t labels; /* an index in the queue's labels, or NO_INDEX if the amount is not kept */
};

/* The amounts that wait for a "times" fact. The arrays are emptied whenever the last one has been taken. */
struct time_queue {
	ARRAY(struct queued_amount) amounts;
	uint32_t front;
	ARRAY(struct labels) labels;
	uint32_t spilled_labels;          /* those that the spill was given last, plus one */
	ARRAY(struct timed_amount) parts; /* of the amount at the front */
};

struct dump_reader {
	struct input *input;
	struct profile *profile;            /* the input's */
	const struct read_options *options; /* the input's */

	unsigned base; /* of the dump's integers; 0 until the header is read */
	int64_t tick_ns;
	struct process header_process; /* all that a dump from igprof says of its process */
	bool is_ipp;                   /* the first node is the format fact, so the dump is not igprof's */
	bool is_merged, has_ended;     /* the merged fact and the end fact have been read */
	uint64_t node_lines;

	ARRAY(struct file_slot) files;       /* by F id */
	ARRAY(struct counter_slot) counters; /* by V id */
	/* By FN id: a frame, FACT_BIT plus an index into facts, PATH_BIT plus one into paths, or 0 if
	 * undefined. */
	ARRAY(uint32_t) frames;
	ARRAY(struct fact_slot) facts;
	ARRAY(struct path_slot) paths;
	ARRAY(uint32_t) stack;  /* the latest node at each depth */
	uint32_t deferred_root; /* the frame at depth 1, if it gets a node only once it has a callee */
	/* If some counter is left out, a stack gets its nodes only once it is known to have another counter,
	 * or none. Until then they are NO_INDEX, and stack_frames has their frames. */
	bool leaves_out_counters, has_bare_leaf;
	ARRAY(uint32_t) stack_frames;
	int64_t periods[PROFILE_MAX_COUNTERS]; /* by column; 0 unless this dump has the counter */

	ARRAY(struct pending_frame) pending_frames;
	ARRAY(struct pending_inline) pending_inlines;
	uint32_t next_pending_frame, next_pending_inline;
	int64_t frames_defined;
	bool lists_summed_ranks;        /* even if the options want none of them */
	struct rank_set summed_ranks;   /* the ranks that this dump has summed and that the options want */
	ARRAY(uint32_t) indexed_frames; /* the frames in order of definition; kept only for summed ranks */

	bool is_timed[PROFILE_MAX_COUNTERS]; /* by column */
	bool has_axis, is_ranged;            /* a time-axis fact and a time-range fact have been read */
	struct recorded_axis axis;           /* of the current process or sum; all zeroes for none */
	struct time_queue queue;
	ARRAY(uint32_t) summed_nodes; /* of the lines with values in the summed tree, if times are read */

	/* How many dumps a merged dump stands for, in all and by column. 0 means that it does not say. */
	int64_t merged_dumps, merged_dumps_with[PROFILE_MAX_COUNTERS];

	uint32_t processes, kept_processes; /* how many have begun, and how many of those are wanted */
	bool is_skipping; /* the lines that follow belong to a rank that is not wanted, or to no rank */
	int64_t process;  /* the index of the current process, or ABSENT */
	struct rank_spill *spill; /* takes the amounts of the current process; NULL if the profile does */
	struct labels labels;     /* without their path */
	uint32_t labels_path;     /* the number of that */
	uint32_t labels_index;    /* NO_INDEX until an amount has been added under these labels */
};

/* A fact that is being read. */
struct fact {
	struct dump_reader *reader;
	char *value;            /* still escaped; it may be changed in place */
	struct file_slot *file; /* of the fact's node */
	struct error *err;
};

/* Interns a path or a name from a node. Only ipp escapes these, so igprof's are taken as they are. */
static inline const char *dump_reader_intern(const struct dump_reader *reader, char *text)
{
	return strings_intern(reader->profile->strings, reader->is_ipp ? syntax_unescape(text) : text);
}

/* Returns the number of a path in the profile, or 0 if the options do not keep it. */
static inline uint32_t dump_reader_path(const struct dump_reader *reader, const char *path)
{
	return reader->options->drop_labels || reader->is_skipping
		       ? 0
		       : path_groups_add(&reader->profile->paths, path, reader->profile->strings);
}

/* Reads any line but a header. The text is changed in place. */
int nodes_read_line(struct dump_reader *reader, char *text, struct error *err);

/* Adds the frame that the line defines to the profile, and returns its index. A frame of the kind "path" is
 * added to the reader's paths instead, and gives PATH_BIT plus its index. */
uint32_t frames_define(struct dump_reader *reader, const struct node_line *line, struct file_slot *file);

/* These read the facts "frame" and "inline". */
int frames_read_frame_fact(const struct fact *fact);
int frames_read_inline_fact(const struct fact *fact);

/* Acts on one fact. The text is "key=value", still escaped, and is changed in place. */
int facts_apply(struct dump_reader *reader, char *text, struct file_slot *file, struct error *err);

/* Fills a record from a fact whose value is "field=text,field=text". Unknown fields are skipped, and missing
 * ones are left as record_clear() sets them. */
int facts_read_fields(const struct fact *fact, void *record, const struct field *fields);

/* Makes the process the one that later facts and trees belong to. */
int facts_enter_process(struct dump_reader *reader, const struct process *process, struct error *err);

/* Fills the slot for the counter of this name. If no counter fact has declared it, as in igprof's dumps, its
 * unit and period are inferred from the name. */
int facts_find_counter(struct dump_reader *reader, const char *name, struct counter_slot *slot,
		       struct error *err);

/* These read the facts "summed-ranks" and "rank-costs". */
int rank_costs_read_ranks_fact(const struct fact *fact);
int rank_costs_read_costs_fact(const struct fact *fact);
int rank_costs_read_idle_fact(const struct fact *fact);

/* These read the facts time-axis, times, time-error, time-range, rank-times and resident-sizes. */
int times_read_axis_fact(const struct fact *fact);
int times_read_times_fact(const struct fact *fact);
int times_read_error_fact(const struct fact *fact);
int times_read_range_fact(const struct fact *fact);
int times_read_rank_fact(const struct fact *fact);
int times_read_resident_sizes_fact(const struct fact *fact);

/* These read the facts sizes, mpi-peers and path-groups. */
int traffic_read_sizes_fact(const struct fact *fact);
int traffic_read_peers_fact(const struct fact *fact);
int traffic_read_groups_fact(const struct fact *fact);

/* Puts an amount of a timed counter into the queue. One that is not kept only holds its position there. */
int times_enqueue(struct dump_reader *reader, const struct spilled_amount *item, bool is_kept,
		  struct error *err);

/* Ends the stacks of a process or of a sum, and fails if some of their amounts have had no times. */
int times_leave_axis(struct dump_reader *reader, struct error *err);

/* Spreads the amounts that a damaged dump has left in the queue over the bins, as estimates. */
int times_salvage(struct dump_reader *reader, struct error *err);

#endif
