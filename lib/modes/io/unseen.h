/* unseen.h - warns when the program reads or writes in ways that --io cannot see. All but unseen_start() is
 * signal-safe, and keeps errno. */
#ifndef LIB_MODES_IO_UNSEEN_H
#define LIB_MODES_IO_UNSEEN_H

#include "lib/base/base.h"

void unseen_start(void);

/* Says that the program uses `way`, such as "io_uring". */
void unseen_warn(const char *way);

/* The kernel's totals for the process are compared with the requests, over the periods between dumps, since a
 * dump reads and writes too. The first call begins a period unless one is running. The second ends it, with
 * the hooks frozen, and needs descriptors of its own if `compares`. */
void unseen_begin_period(void);
void unseen_end_period(bool compares);

void unseen_after_fork(void);

#endif
