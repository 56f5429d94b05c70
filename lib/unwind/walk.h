/* walk.h - turns a thread's stack into a node of a call tree.
 *
 * A walk steps from the innermost frame outwards. Each step follows the unwind rule of the frame's address
 * (lib/private/rule.h): the quick rule in walk.c's inner loop if it can, or else the full rule in step.c.
 * Where there are no unwind tables, step.c guesses. A guess holds only if the walk from it reaches the end of
 * the stack; otherwise the stack is cut at the first guess, and placed under MARKER_BROKEN.
 *
 * Successive stacks of a thread mostly share all but two or three frames, so two things save steps:
 * - The frames of the last stack stay in struct walk as "kept frames". With them stay "checks": the address
 *   and value of each stack word on which a step depended, such as a return address. The next walk first
 *   compares the checks with the stack, from the outermost inwards, up to the first that fails. That confirms
 *   the kept frames outside the failed step: from each of them the way out is unchanged. The walk then steps
 *   outwards only until it arrives at a confirmed frame, and reuses the rest. The frames that it has had to
 *   step through are its "fresh frames".
 * - The stack cache (stack_cache.h) has the checks of many whole stacks. A hit there needs no step at all.
 *
 * Either way the result is the same as that of a full walk, with one exception that keeps a deep recursion
 * from taking quadratic time. If the checks of WALK_WHOLE_FRAMES frames pass at each end of a stack, those in
 * its gap are skipped. The inner frames and the gap are then certain. The outer frames are wrong only if all
 * their words have survived in an array that was never written, and the recursion below it has come to the
 * same addresses.
 *
 * No address is read that is not known to be readable. All functions are signal-safe: they call no malloc()
 * and keep errno. They are not re-entrant: a struct walk serves one thread, and one call at a time. */
#ifndef LIB_UNWIND_WALK_H
#define LIB_UNWIND_WALK_H

#include "lib/base/stack_bounds.h"
#include "lib/unwind/sites.h"
#include "lib/unwind/stack_cache.h"
#include "lib/unwind/trail.h"

/* A stack that is deeper than WALK_WHOLE_FRAMES keeps only its two ends, with MARKER_GAP between them. */
enum {
	WALK_WHOLE_FRAMES = 2048,
	WALK_OUTER_FRAMES = 1024,
	WALK_INNER_FRAMES = 256,
	/* Frames of generated code that must be looked at each time are slow. A stack with more is broken. */
	WALK_UNSURE_FRAMES = 512,
};

/* Only so many of the labels' low bits choose a walk's root. The rest change too often for its caches. */
enum { WALK_LABEL_BITS = 15 };

_Static_assert(WALK_WHOLE_FRAMES + 4 < TREE_MAX_DEPTH, "a path also has its root and markers");

/* A frame that the present walk has stepped to. */
struct fresh_frame {
	struct position at;
	site_entry entry;
};

/* A stack word that a step has read, and the value that it had. A check with a null slot always fails. Such a
 * check stands for a step that cannot be confirmed, and one also ends the list. */
struct check {
	const uintptr_t *slot;
	uintptr_t value;
	uint32_t depth; /* of the kept frame from which the step was taken */
};

/* Starts as zeros, except that the owner sets `stack` and `labels`. The labels choose the tree's root. */
struct walk {
	struct tree tree;
	struct stack_bounds *stack;
	const _Atomic uint32_t *labels;

	struct kept_frame *frames; /* the last stack, outermost first, from index 1 to `depth` */
	struct check *checks;      /* those of the kept frames, outermost first */
	struct fresh_frame *fresh; /* innermost first */
	uint64_t hash;             /* of the path of the last stack from a call */
	struct stack_cache *cache; /* null until the thread has made many walks, and while it rests */
	struct stack_cache *resting_cache;
	int32_t calls_without_cache;
	uint32_t depth, capacity;
	uint32_t in_trail; /* so many of the kept frames, from frames[0] on, are in the trail */
	/* What the last walk_from_signal() has cost besides the `depth` frames that it has kept, in quick
	 * steps. */
	uint32_t extra_effort;
	/* The kept frames and the stack cache are valid only for these labels and this sites_generation. */
	uint32_t kept_labels, kept_generation;
};

/* Walks the calling thread's stack from the instruction that a signal has interrupted. Every walk returns
 * NULL when there is no memory, and its result is valid until the next walk or change to the tree. The
 * library's own frames get no nodes. */
struct path *walk_from_signal(struct walk *walk, const ucontext_t *context);

/* The second step of walk_from_call(): sets the kept frames and walk->hash, but may leave the tree alone.
 * Returns false when there is no memory. */
bool walk_keep_from_call(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp);

/* Walks the stack of another thread, which is blocked in the kernel. Its fp is unknown, and is inferred where
 * a rule needs it. The thread may wake and unmap its stack, so call this under fault_guard_run(), and make
 * sure afterwards that the thread has not run. */
struct path *walk_from_blocked(struct walk *walk, uintptr_t pc, uintptr_t sp);

/* Walks a copy of the `size` bytes from at.sp upwards. A stack that goes on beyond the copy is placed under
 * MARKER_BROKEN. */
struct path *walk_from_copy(struct walk *walk, struct position at, const void *bytes, size_t size);

/* These describe the last walk, if it has succeeded and was no hit in the stack cache. Its frames count from
 * 1, the outermost, to `depth`; frame 0 lies above every stack. walk_path() gives the path of the frames up
 * to one, which for 0 is the root or MARKER_BROKEN. It needs a walk that has a frame, and a `depth` of at
 * most WALK_WHOLE_FRAMES. */
struct fresh_frame walk_frame(const struct walk *walk, uint32_t depth);
struct path *walk_path(struct walk *walk, uint32_t depth);

struct path *walk_find_in_cache(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp);

/* The first step of walk_from_call(), and the only one unless it returns NULL. */
INLINE struct path *walk_cached(struct walk *walk, struct position caller)
{
	return walk->cache ? walk_find_in_cache(walk, caller.pc, caller.sp, caller.fp) : NULL;
}

/* The third step of walk_from_call(), which may come at any time before the next walk. */
INLINE struct path *walk_kept_path(struct walk *walk)
{
	struct path *path = tree_find(&walk->tree, walk->hash);

	return likely(path) ? path : walk_path(walk, walk->depth);
}

/* Stands for that step. Returns the leaf for trail_path(), or 0 if the trail is too full. A walk has one
 * trail, which walk_empty_trail() must have prepared. */
uint16_t walk_add_to_trail(struct walk *walk, struct trail *trail);

INLINE void walk_empty_trail(struct walk *walk, struct trail *trail)
{
	walk->in_trail = 0;
	atomic_signal_fence(memory_order_release);
	trail->used = 1;
}

/* Walks the calling thread's stack from a hook's caller. */
INLINE struct path *walk_from_call(struct walk *walk, struct position caller)
{
	return walk_cached(walk, caller)
		       ?: likely(walk_keep_from_call(walk, caller.pc, caller.sp, caller.fp))
			  ? walk_kept_path(walk)
			  : NULL;
}

/* Returns the innermost frame of this library's, or 0 if there is none. With `only_leaf` the innermost frame
 * itself must be the library's: being in a function that the library has called does not count. */
uint32_t walk_library_frame(const struct walk *walk, bool only_leaf);

/* Drops the kept frames and the stack cache, as when the struct walk passes to another thread. */
void walk_forget(struct walk *walk);

/* For the child of a fork; see tree_restart(). */
void walk_restart(struct walk *walk, bool keep_nodes);

#endif
