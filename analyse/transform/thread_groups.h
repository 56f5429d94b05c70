/* thread_groups.h - groups the threads that stood at the same place, by the counter THREAD_STACKS.
 * Threads are in one group if their callers are the same nodes of a view, and they are in the same function;
 * its own line does not count, and nor does anything inside a call of MPI, where a waiting rank spins. */
#ifndef ANALYSE_TRANSFORM_THREAD_GROUPS_H
#define ANALYSE_TRANSFORM_THREAD_GROUPS_H

#include "analyse/model/view.h"

/* The texts must be interned. */
struct standing_thread {
	uint32_t node;        /* of the view */
	int64_t count;        /* more than 1 for threads that are told apart by name only */
	int64_t rank, thread; /* or ABSENT */
	const char *name;     /* of the thread, or NULL */
	const char *process;  /* such as "app[4711]"; NULL if there is only one, and unused with a rank */
};

struct thread_group {
	uint32_t node;  /* the innermost that they share, or that of one of them if is_spread is set */
	bool is_spread; /* they are at different lines of that function, or in different callees */
	int64_t threads;
	const char *who; /* interned, as in "thread 1 of ranks 0-6,8-999 (lmp)" */
};

struct thread_groups {
	struct thread_group
		*items; /* for array_free(); the smallest first, since the odd one out matters most */
	uint32_t count, capacity;
};

/* The view may be by function or by line, and its functions must have their names. */
struct thread_groups thread_groups_find(const struct view *view, const struct standing_thread *threads,
					uint32_t count);

#endif
