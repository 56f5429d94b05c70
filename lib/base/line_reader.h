/* line_reader.h - reads a file line by line, into the caller's buffer. Signal-safe. */
#ifndef LIB_BASE_LINE_READER_H
#define LIB_BASE_LINE_READER_H

#include "lib/base/base.h"

/* Takes a line without its end, and the offset at which it starts. */
typedef void line_visitor(char *line, uint64_t offset, void *argument);

/* Passes over the lines that do not fit into the buffer, and a last one that has no end yet. */
void line_reader_run(int fd, char *buffer, size_t size, line_visitor *visit, void *argument);

/* The same, but before each read it asks whether to go on, given the offset of the first line not yet
 * visited. */
typedef bool line_reader_check(uint64_t offset, void *argument);
void line_reader_run_while(line_reader_check *goes_on, int fd, char *buffer, size_t size, line_visitor *visit,
			   void *argument);

#endif
