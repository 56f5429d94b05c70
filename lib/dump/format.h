/* format.h - writes the lines of a dump, as ipp-dump(5) defines them, into the sink. The caller holds the
 * dump lock. */
#ifndef LIB_DUMP_FORMAT_H
#define LIB_DUMP_FORMAT_H

#include "lib/loader/objects.h"
#include "lib/record/profiler.h"
#include "lib/unwind/tree.h"

/* Starts a dump. The ids of frames and files start from 0 again. */
void format_header(int pid, const char *argv0, uint64_t tick_ns);

/* To write a fact, call one of these three, then add fields or one plain value, and then call one of the two
 * functions that end it. */
void format_fact(const char *key);
void format_object_fact(struct object_file *file);
void format_file_fact(struct object_file *file, const char *key);

void format_text(const char *field, const char *text);
void format_number(const char *field, uint64_t number);
void format_plain(const char *text);

/* Adds a decimal number to a plain value, after the character `before` unless that is 0. */
void format_signed(char before, int64_t number);

void format_end_fact(void);
void format_end_counter_fact(unsigned id, const char *name);

/* A whole fact that has one plain value. */
void format_plain_fact(const char *key, const char *text);

/* Writes one node of a call tree. `site` may be a marker. `values` are those of the counters from `first_id`
 * on. */
void format_node(uint32_t depth, uint32_t site, unsigned first_id, const struct value *values,
		 unsigned count);

/* These describe and define frames that have a fact. A fact cannot stand inside a tree, so they come before
 * all nodes. The first leaves out Python's, of which a forked child has many that only its parent has used.
 */
void format_named_frames(void);
void format_python_frames(const struct tree *tree);

#endif
