/* walk.h - turns the running stack into a node of a tree.
 *
 * A walk remembers its last stack, with every word that it read. The next walk confirms those
 * words from the outside in, steps from the inside out until it meets a confirmed frame, and reuses the rest.
 * The result is the same as that of a full walk. No address is read that is not known to be readable.
 * Signal-safe: no malloc, errno kept. Not re-entrant: one thread, and one use at a time. */
#ifndef LIB_UNWIND_WALK_H
#define LIB_UNWIND_WALK_H

#include "lib/base/stack_bounds.h"
#include "lib/unwind/sites.h"
#include "lib/unwind/tree.h"

enum {
	WALK_WHOLE_FRAMES = 2048, /* a deeper stack keeps only its two ends: */
	WALK_OUTER_FRAMES = 1024,
	WALK_INNER_FRAMES = 256,
};

_Static_assert(WALK_WHOLE_FRAMES + 4 < TREE_MAX_DEPTH, "a path also has its root and markers");

/* A frame that this walk has stepped to. */
struct fresh_frame {
	struct position at;
	site_entry entry;
};

/* A word that a step has read. One with a null slot never holds; such a check also ends the list. */
struct check {
	const uintptr_t *slot;
	uintptr_t value;
	uint32_t depth; /* of the frame that was stepped from */
};

/* Starts as zeros, but for `stack` and `labels`. */
struct walk {
	struct tree tree;
	struct stack_bounds *stack;
	const _Atomic uint32_t *labels;

	struct kept_frame *frames; /* the last stack, outermost first from index 1 */
	struct check *checks;
	struct fresh_frame *fresh; /* innermost first */
	struct stack_cache *cache;
	uint32_t depth, capacity, calls;
	uint32_t kept_labels, kept_generation;
};

/* Each returns NULL when there is no memory. The library's own frames get no nodes. */
struct path *walk_from_call(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp);
struct path *walk_from_signal(struct walk *walk, const ucontext_t *context);

/* For a stack that is not the caller's: that of a blocked thread, whose fp is unknown and inferred where a
 * rule needs it. The thread may wake and unmap it, so call under fault_guard_run(), and then see that it has
 * not moved. */
struct path *walk_from_blocked(struct walk *walk, uintptr_t pc, uintptr_t sp);

/* For a copy of the `size` bytes from at.sp upwards. A stack that goes on beyond them is a broken one. */
struct path *walk_from_copy(struct walk *walk, struct position at, const void *bytes, size_t size);

/* After a walk: where that stack entered this library for the last time, or NULL if it is not in
 * it. With `only_leaf`, being in a function that the library has called does not count. */
struct path *walk_library_caller(struct walk *walk, bool only_leaf);

/* Drops the last stack, as when the walk passes to another thread. */
void walk_forget(struct walk *walk);

/* For the child of a fork; see tree_restart(). */
void walk_restart(struct walk *walk, bool keep_nodes);

#endif
