/* lines.h - finds the source line of an instruction in a code object's table of lines. Signal-safe. */
#ifndef LIB_PYTHON_LINES_H
#define LIB_PYTHON_LINES_H

#include "lib/python/layout.h"

/* A place in a table, between two entries. It begins with the code's first line and zeros. */
struct line_cursor {
	size_t at;
	int64_t offset, line;
};

/* Returns the line of the instruction at `offset` bytes, and moves the cursor up to its entry. The cursor
 * must not be past that. An instruction without a line gets that of the one before. */
int64_t lines_find(enum python_line_format format, const uint8_t *table, size_t size, int64_t offset,
		   struct line_cursor *cursor);

#endif
