/* blocked.h - walks the stack of a thread that is blocked in the kernel. A signal would cut its wait short,
 * so its pc and sp come from /proc. The caller is free to open files, and has called fault_guard_open().
 * Signal-safe. */
#ifndef LIB_MODES_SAMPLING_BLOCKED_H
#define LIB_MODES_SAMPLING_BLOCKED_H

#include "lib/modes/sampling/sampling.h"

/* Reads one of the thread's files under /proc, as sys_read_file() does. */
long blocked_read_task_file(const struct thread *thread, const char *name, char *line, size_t size);

/* Returns the record of the stack in `tree`, which must belong to a thread from threads_reserve(). Returns 0
 * if the thread is not blocked, or if its CPU clock no longer shows `cpu_ns` after the walk. If /proc cannot
 * be read, *error is set. */
uint32_t blocked_record(struct sampling_recorder *tree, const struct thread *thread, uint64_t cpu_ns,
			int *error);

#endif
