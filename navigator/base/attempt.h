/* attempt.h - runs work that is abandoned, without a leak, if memory runs out or if it proves too slow.
 *
 * The analyser's code takes its memory from libiberty's xmalloc() and its kin, which end the program when
 * they fail. build.mk has the linker send those calls, and free(), through attempt.c. Within an attempt it
 * notes each block, and a failure frees them all and jumps back. Outside one, nothing changes.
 *
 * So the work must keep two rules. It stores no block in anything that outlives it, except through
 * attempt_keep() or when it has nothing more to allocate. While it holds a lock or any other resource, it has
 * a cleanup pushed or else allocates nothing. An attempt belongs to one thread, and attempts do not nest. */
#ifndef NAVIGATOR_BASE_ATTEMPT_H
#define NAVIGATOR_BASE_ATTEMPT_H

#include <stdbool.h>
#include <stddef.h>

enum attempt_pace {
	ATTEMPT_QUICK,
	ATTEMPT_PATIENT,
	ATTEMPT_ALONE, /* it is patient, and waits until it has the memory to itself and the quick attempts */
};

typedef void attempt_fn(void *context);

/* Returns false if the work was abandoned, which at any pace but the quick one means that memory ran out.
 * Otherwise the blocks that it has not freed are the caller's. */
bool attempt_run(enum attempt_pace pace, attempt_fn *work, void *context);

/* Runs a part of the work whose blocks, once it has returned, stay even if the attempt is abandoned later. */
void attempt_keep(attempt_fn *work, void *context);

/* Whether the thread is in a quick attempt. It serves callbacks of libraries, out of which nothing may jump.
 */
bool attempt_is_quick(void);

/* These three do not return if they abandon the attempt, and do nothing outside one.
 * attempt_take_long() abandons a quick attempt. attempt_charge() does so once the attempt has allocated or
 * worked through 16 MiB in all. attempt_lack_memory() reports the failure of any other allocator.
 */
void attempt_take_long(void);
void attempt_charge(size_t bytes);
void attempt_lack_memory(void);

/* If the attempt is abandoned, the cleanups that are still pushed run, the last first, before any block is
 * freed or any function left. They may free memory, but not allocate it. */
struct attempt_cleanup {
	attempt_fn *run;
	void *context;
	struct attempt_cleanup *earlier;
};

/* attempt_pop() takes the last one off, and does not run it. Both may be called outside an attempt too. */
void attempt_push(struct attempt_cleanup *cleanup, attempt_fn *run, void *context);
void attempt_pop(void);

#endif
