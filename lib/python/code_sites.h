/* code_sites.h - gives a position in one of Python's code objects the site of its function and line.
 *
 * Code objects are freed all the time, and the next one often gets the same address, with a name and a file
 * that do too. So the function that frees them is replaced by one that first counts the death, and a position
 * is cached under the count for its address. Sites are shared by all code with the same name, file and line,
 * and hold copies of those, since the dump comes after Python has ended. Any thread may call. Signal-safe. */
#ifndef LIB_PYTHON_CODE_SITES_H
#define LIB_PYTHON_CODE_SITES_H

#include "lib/python/lines.h"
#include "lib/unwind/sites.h"

/* The site of a frame that the interpreter has made for its own ends, and that Python's tracebacks leave out
 * too. */
enum { CODE_SITE_HIDDEN = MARKER_END };

/* Rises whenever a code object is freed. Whoever remembers positions must then drop them. */
extern HIDDEN _Atomic uint64_t code_death_count;

/* Where the last look-up in a long table of lines has ended. A module's body is run from top to bottom, and
 * may be huge. It starts as zeros, and serves one caller at a time. */
struct code_bookmark {
	uint64_t life;
	struct line_cursor cursor;
};

/* `position` is the member of that name in the frame at `frame`. Returns 0 if
 * `code` is no live code object, if the position is not in it, or without memory. */
uint32_t code_site(uintptr_t frame, uintptr_t code, uintptr_t position, struct code_bookmark *bookmark);

#endif
