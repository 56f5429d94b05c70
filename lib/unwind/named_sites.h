/* named_sites.h - sites for frames that are known by a name and not by an address, such as regions, script
 * lines and the kernel's functions. Any thread may call. Signal-safe. */
#ifndef LIB_UNWIND_NAMED_SITES_H
#define LIB_UNWIND_NAMED_SITES_H

#include "lib/base/base.h"

/* A NAMED_MARKER stands for no function: it is a note in brackets, such as [waiting for a CPU], or the type
 * of an exception. A NAMED_PATH is the file that the call above it has worked on. */
enum named_kind {
	NAMED_MARKER = 1,
	NAMED_KERNEL,
	NAMED_REGION,
	NAMED_SCRIPT,
	NAMED_NATIVE,
	NAMED_PYTHON,
	NAMED_PATH
};

struct named_frame {
	enum named_kind kind;
	uint32_t line;
	const char *name;
	const char *file, *groups; /* may be null */
	bool is_qualified;         /* a name of Python's that has the classes and functions around it */
};

/* Returns the site that all equal frames share, for tree_child(), or 0 when there is no memory. The strings
 * are copied. This takes a lock and makes a few system calls, so callers should keep the result. */
uint32_t named_site(const struct named_frame *frame);

/* The frame of a named site. Returns NULL for a code address or an enum marker. */
const struct named_frame *named_get(uint32_t site);

/* Visits all named sites, the newest first: pass 0 to begin. Returns 0 at the end. */
uint32_t named_next(uint32_t site);

#endif
