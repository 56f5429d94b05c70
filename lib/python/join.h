/* join.h - puts Python's frames among the native ones, each below the native frame that is running it.
 *
 * The native walk and its caches know nothing of Python, whose stack changes without any native word. So both
 * stacks are taken, and the two hashes together are another key in the tree for the node of the joined stack.
 * Only a pair that is new is joined. The dump thus has plain stacks, which every reader of its format
 * understands, and a known stack costs one more look-up.
 *
 * These functions stand for those of walk.h, and have their rules. Without an interpreter they cost one
 * branch. */
#ifndef LIB_PYTHON_JOIN_H
#define LIB_PYTHON_JOIN_H

#include "lib/python/interpreter.h"
#include "lib/python/stack.h"
#include "lib/unwind/walk.h"

struct path *python_walk_from_call(struct python_stack *stack, struct walk *walk, uintptr_t pc, uintptr_t sp,
				   uintptr_t fp);

INLINE struct path *joined_walk_from_call(struct python_stack *stack, struct walk *walk, struct position at)
{
	return unlikely(load_relaxed(&python.is_on)) ? python_walk_from_call(stack, walk, at.pc, at.sp, at.fp)
						     : walk_from_call(walk, at.pc, at.sp, at.fp);
}

/* These follow walk_from_signal() and walk_from_blocked(). `native` is the path of the outer `depth` frames
 * of that walk, and may be null. */
struct path *join_interrupted(struct python_stack *stack, struct walk *walk, struct path *native,
			      uint32_t depth);
struct path *join_blocked(struct python_stack *stack, struct walk *walk, struct path *native, uint32_t depth,
			  pthread_t thread);

#endif
