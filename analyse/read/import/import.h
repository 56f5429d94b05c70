/* import.h - builds a profile from the stacks in another tool's format.
 *
 * A format's `import` function declares its counters with import_counter(). For each stack, it pushes the
 * frames on import->stack, turns them into a node with import_node(), and calls import_add() once for each
 * counter. These functions apply the read_options, so the format need not. Those that return int give 0, or
 * -1 with only a cause; the name of the input and the position in it are added later. */
#ifndef ANALYSE_READ_IMPORT_IMPORT_H
#define ANALYSE_READ_IMPORT_IMPORT_H

#include "analyse/base/digits.h"
#include "analyse/read/common/input_format.h"

/* The counter of sampled CPU time, for import_counter(). */
#define IMPORT_CPU_TIME \
	((struct counter){ .name = "PERF_TICKS", .unit = UNIT_NANOSECONDS, .method = METHOD_SAMPLED })

/* Few formats state a period, so it is worked out from the values and stored when the input ends. */
struct import_counter {
	uint32_t column;
	int64_t period;         /* divides this input's values so far; 0 before the first */
	int64_t earlier_period; /* of the inputs before this one; 0 if none had the counter */
	bool periods_differed;  /* among those earlier inputs */
	bool is_kept;           /* as read_keeps_counter() says */
};

/* The state of reading one input. import_run() owns it. */
struct import {
	struct input *input;
	struct profile *profile;            /* the input's */
	const struct read_options *options; /* the input's */
	const unsigned char *data;          /* the whole input, decompressed, if the format is binary */
	size_t size, position;              /* in `data`; a failure is reported at the position */

	ARRAY(uint32_t) stack; /* frames, innermost first */
	uint32_t labels;
	ARRAY(struct import_counter) counters;
};

/* Runs format->import on the input. After a failure it fills in input->failed_at and input->hint. */
int import_run(const struct input_format *format, struct input *input, struct error *err);

/* For a text format: like lines_next(), but skips the comments, which are the lines that start with '#'. */
int import_next_line(struct import *import, char **line, struct error *err);

/* Moves *at past any blanks and then past the text, whose case is ignored. False if it is not there. */
bool import_skip(const char **at, const char *text);

/* Skips the prefix in that way, and reads the number after it. */
bool import_take(const char **at, const char *prefix, unsigned base, uint64_t *number);

/* For a binary format: reads a little-endian number of `width` bytes at import->position and moves past it.
 * Returns false if the input ends first. */
bool import_word(struct import *import, size_t width, uint64_t *number);

/* Declares a counter, unless this input has already, and gives its index for import_add(). Only the name,
 * unit, method, interval and period are used. The period may be 0; it is lowered until it divides every
 * value. */
int import_counter(struct import *import, struct counter counter, uint32_t *index, struct error *err);

/* Sets the process and labels of what is added next; until the first call there are none. Prepare the
 * process with record_clear(). `labels` may be NULL. */
int import_labels(struct import *import, const struct process *process, const struct labels *labels,
		  struct error *err);

/* Returns a frame, for profile_frame(), that is marked as resolved, so that symbols/ does not look it up.
 * The name may be NULL and the object 0. A name in brackets without an object gives a marker. */
struct frame import_frame(struct import *import, const char *name, uint32_t object, uint64_t offset);

/* A function at an address, and where in it the address is. The strings are interned, and NULL if unknown. */
struct import_function {
	const char *name, *source;
	uint32_t line;
};

/* Adds a frame from import_frame() and returns its index. `functions` are those at its address, innermost
 * first. The last is the frame's own, into which the others were inlined. */
uint32_t import_functions(struct import *import, struct frame frame, const struct import_function *functions,
			  uint32_t count);

/* Like input_object(), but with a build id, which is left out unless it is in hexadecimal. It may be NULL. */
uint32_t import_object(struct import *import, const char *path, const char *build_id);

/* Gives the node of import->stack, and empties the stack. An empty stack counts as the marker [unknown]. */
int import_node(struct import *import, uint32_t *node, struct error *err);

/* Adds `count` events or samples to a node. Their `value` is in the counter's unit. */
int import_add(struct import *import, uint32_t counter, uint32_t node, uint64_t count, uint64_t value,
	       struct error *err);

#endif
