/* import.h - what the readers of other tools' profiles share. Each is one file and one row in input.c.
 * Their failures give a cause, to which import_run() adds the file and the place. */
#ifndef ANALYSE_READ_IMPORT_IMPORT_H
#define ANALYSE_READ_IMPORT_IMPORT_H

#include "analyse/base/digits.h"
#include "analyse/base/lines.h"
#include "analyse/read/common/read_options.h"

/* A binary input is held in memory, unpacked. */
#define IMPORT_MAX_SIZE (1 << 30)

/* The first bytes of an input. */
struct start {
	const char *bytes;
	size_t size;
	bool is_whole;
	char *line; /* the first that is neither empty nor a # comment, trimmed; empty if there is none */
};

struct import_counter {
	uint32_t column;
	int64_t period;         /* divides this input's values so far; 0 before the first */
	int64_t earlier_period; /* of the inputs before; 0 if there are none */
	bool periods_differed, is_kept;
};

struct import {
	struct profile *profile;
	const struct read_options *options;
	const char *name;
	struct lines *lines;       /* of a text format */
	const unsigned char *data; /* of a binary one */
	size_t size, position;     /* the position is for messages */
	bool is_refusal;           /* the failure is not damage, so there is nothing to salvage */

	ARRAY(uint32_t) stack; /* frames, innermost first */
	uint32_t labels;
	ARRAY(struct import_counter) counters;
};

struct importer {
	const char *name;
	bool is_binary;
	bool (*recognises)(const struct start *start);
	int (*read)(struct import *import, struct error *err);
};

extern const struct importer folded_importer, perf_importer, gperftools_cpu_importer,
	gperftools_heap_importer, pprof_importer, gmon_importer;

int import_run(const struct importer *importer, struct profile *profile, struct lines *lines,
	       const char *name, const struct read_options *options, struct error *err);

/* Returns start.line, for free(). */
char *import_first_line(const char *bytes, size_t size);

/* Declares a counter, unless this input has, and gives its index for import_add(). Only its name, unit,
 * method, interval and period are read; the period may be 0, and is lowered until it divides every value. */
int import_counter(struct import *import, struct counter counter, uint32_t *index, struct error *err);

/* Sets the labels of what is added next. Either may be NULL; a process is cleared with record_clear(). */
int import_labels(struct import *import, const struct process *process, const struct labels *labels,
		  struct error *err);

/* The object with this path; 0 for NULL. */
uint32_t import_object(struct import *import, const char *path);

/* A frame that says all there is to know of it. The name may be NULL. */
struct frame import_frame(struct import *import, const char *name, uint32_t object, uint64_t offset);

/* Gives the node of import->stack, and empties that. */
int import_node(struct import *import, uint32_t *node, struct error *err);

/* The value is in the counter's unit. */
int import_add(struct import *import, uint32_t counter, uint32_t node, uint64_t count, uint64_t value,
	       struct error *err);

/* Reads a number of this many bytes and moves past it, or returns false. */
bool import_word(struct import *import, size_t width, uint64_t *number);

#endif
