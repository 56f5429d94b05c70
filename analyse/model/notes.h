/* notes.h - what a reader must know to trust the numbers: one sentence per loss, estimate or warning. */
#ifndef ANALYSE_MODEL_NOTES_H
#define ANALYSE_MODEL_NOTES_H

#include "analyse/model/profile.h"

/* Starts as all zeroes but for the pool. Each sentence is kept once. */
struct notes {
	struct strings *strings;
	TABLE(const char *) sentences;
	ARRAY(const char *) objects; /* by sentence: the path of the one binary that it is about, or NULL */
	uint32_t captions;           /* how many of the first sentences only repeat what the user asked for */
	bool keeps_overhead; /* the report counts [ipp overhead] in its totals, so the notes' shares do too */
};

#define notes_add(notes, ...) notes_add_sentence(notes, strings_format((notes)->strings, __VA_ARGS__))
void notes_add_sentence(struct notes *notes, const char *interned);

/* Drops each note that is about one binary, unless that is among these interned paths. */
void notes_keep_objects(struct notes *notes, const char *const *paths, uint32_t count);

/* Which counters a report shows, and so needs the notes of. */
enum notes_scope { NOTES_OWN_COUNTER, NOTES_RELATED_COUNTERS, NOTES_EVERY_COUNTER };

/* Adds the notes on a report of the column. Each starts with the prefix. */
void notes_collect(struct notes *notes, const struct profile *profile, uint32_t column,
		   enum notes_scope scope, const char *prefix);

/* Which endings of processes a report needs a note on. */
enum noted_endings {
	NOTED_ABORTS,    /* by a signal or MPI_Abort */
	NOTED_SNAPSHOTS, /* those and snapshots, except of MPI ranks, of which the loader has warned */
	NOTED_FAILURES,  /* all those, and a status other than 0 where most of the work was done */
	NOTED_FOR_LEAKS, /* every ending but an exit */
};

void notes_on_endings(struct notes *notes, const struct profile *profile, enum noted_endings noted,
		      const char *prefix);

/* notes_on_lines() adds the notes for a report that shows lines or inlined functions, and
 * notes_on_comparison() those for a report with a baseline. */
void notes_on_lines(struct notes *notes, const struct profile *profile, uint32_t column);
void notes_on_comparison(struct notes *notes, const struct profile *run, const struct profile *baseline);

/* Adds the notes for a report that compares source lines with a baseline's. */
void notes_on_compared_lines(struct notes *notes, const struct profile *run, const struct profile *baseline);

/* These add the notes for a report that shows paths, and for one that shows sizes or pairs of ranks. */
void notes_on_paths(struct notes *notes, const struct profile *profile, const char *prefix);
void notes_on_traffic(struct notes *notes, const struct profile *profile);

/* Returns the percentage of the column whose stacks hold the marker. */
double notes_marked_percent(const struct notes *notes, const struct profile *profile,
			    const struct column *column, const char *marker);

/* Returns the percentage of the column whose stacks hold a caller that was guessed. */
double notes_guessed_percent(const struct notes *notes, const struct profile *profile,
			     const struct column *column);

void notes_free(struct notes *notes);

#endif
