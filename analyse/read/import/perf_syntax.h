/* perf_syntax.h - takes apart the lines that `perf script` prints. Each sample or record has a header:
 *	[COMMAND] [PID/]TID [[CPU]] [MISC] [TIME:] [PERIOD] EVENT: [FRAME]
 * If call chains were recorded, a line follows for each frame, innermost first:
 *	ADDRESS SYMBOL[+OFFSET] (OBJECT)
 * With -F +srcline, a line with FILE:LINE follows each frame. An inlined function has "(inlined)" in place of
 * its object or, with +srcline, at the end of that second line.
 *
 * Each function takes a trimmed line. It may cut the line into pieces, but only if it returns true. */
#ifndef ANALYSE_READ_IMPORT_PERF_SYNTAX_H
#define ANALYSE_READ_IMPORT_PERF_SYNTAX_H

#include "analyse/read/import/import.h"

/* This takes the place of the event in a header that is no sample's. */
#define PERF_RECORD_PREFIX "PERF_RECORD_"

struct perf_header {
	const char *command; /* NULL for a thread without a name; these three point into the line */
	char *event, *rest;
	int64_t pid, tid; /* ABSENT if unknown */
	uint64_t period;  /* 1 if none was printed */
	bool has_period;
};

/* The strings are interned, and NULL if unknown. */
struct perf_frame {
	uint64_t address;
	const char *path;
	struct import_function function;
	bool is_inlined;
	bool lacks_object; /* the line had no (OBJECT), so only the next line can make it a frame */
};

bool perf_parse_header(char *line, struct perf_header *header);

/* The first takes a frame with its (OBJECT), and the second one without. */
bool perf_parse_frame(char *line, struct strings *strings, struct perf_frame *frame);
bool perf_parse_bare_frame(char *line, struct strings *strings, struct perf_frame *frame);

/* Finds the frame in the rest of a header, among the other fields that may be there. Unlike the other
 * functions, it may cut the text even if it fails. */
bool perf_parse_header_frame(char *rest, struct strings *strings, struct perf_frame *frame);

/* Takes a line of +srcline, and completes the frame that came before it. */
bool perf_parse_source_line(char *line, struct strings *strings, struct perf_frame *frame);

/* True for a line of +srccode or +insn, which shows the sampled code. */
bool perf_is_code_line(const char *line);

#endif
