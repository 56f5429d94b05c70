/* trail.h - keeps the stacks of a thread's recent walks, so that their paths can be found later.
 *
 * In a large tree each look-up misses the CPU's caches, and many of those together take little longer than
 * one. A path that turns out to be new needs its frames, which later walks have replaced. So they are copied
 * here, and stacks share the frames that their walks have shared. walk.h's rules on threads and signals
 * apply. */
#ifndef LIB_UNWIND_TRAIL_H
#define LIB_UNWIND_TRAIL_H

#include "lib/unwind/tree.h"

enum { TRAIL_FRAMES = 512 };

/* A stack begins with a frame that is its own caller, and whose path exists. */
struct trail_frame {
	uint64_t hash;
	uint32_t site;
	uint16_t caller, callee; /* `callee` is for trail.c */
};

struct trail {
	uint32_t used;
	struct trail_frame frames[TRAIL_FRAMES];
};

struct path *trail_path_slowly(struct trail *trail, struct tree *tree, uint32_t leaf);

/* Returns the path of the stack that ends in the frame `leaf`, or NULL if there is no memory. */
INLINE struct path *trail_path(struct trail *trail, struct tree *tree, uint32_t leaf)
{
	const uint64_t hash = trail->frames[leaf].hash;
	struct path *path = tree_home(tree, hash);

	return likely(path->hash == hash) ? path : trail_path_slowly(trail, tree, leaf);
}

#endif
