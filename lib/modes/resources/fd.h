/* fd.h - who opened each descriptor. The hooks of fd_hooks.c tell it what has happened.
 * Signal-safe and errno is kept, but for the last one. */
#ifndef LIB_MODES_RESOURCES_FD_H
#define LIB_MODES_RESOURCES_FD_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

/* After the call that made it. Negative numbers are passed over, here and below. */
void fd_opened(int fd, struct position caller);

/* One hooked function may call another, as a tracer's do and some of an older glibc's. The outer hook takes a
 * mark before its call, and asks afterwards whether an inner one has already told of the descriptor. */
unsigned fd_mark(void);
bool fd_is_known_since(unsigned mark, int fd);

/* Before the call that closes them, as another thread may have the numbers at once. */
void fd_closing(int first, int last);

/* Switches the hooks on. */
void fd_hooks_watch(void);

#endif
