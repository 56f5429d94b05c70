/* fd.h - how the hooks of fd_hooks.c tell the descriptor profiler what was opened and closed. Any thread may
 * call. All are signal-safe and keep errno. */
#ifndef LIB_MODES_RESOURCES_FD_H
#define LIB_MODES_RESOURCES_FD_H

#include "lib/base/arch.h"

/* Call this after the function that made the descriptor. It ignores a negative number, as fd_closing()
 * does. */
void fd_opened(int fd, struct position caller);

/* One hooked function may call another, as those of I/O tracers and some of an older glibc do. So the outer
 * hook takes a mark before its call, and asks afterwards whether an inner hook has already reported `fd`. */
unsigned fd_mark(void);
bool fd_is_known_since(unsigned mark, int fd);

/* Call this before the descriptors are closed, since another thread may get the same numbers at once. */
void fd_closing(int first, int last);

#endif
