/* trail.c - adds the nodes of a stack in a trail. walk.c fills the trail. */
#include "lib/unwind/trail.h"

enum { PREFETCHED_FRAMES = 8 }; /* a new stack has several new nodes, whose cache misses can overlap */

static struct path *add_path(struct trail *trail, struct tree *tree, uint32_t leaf)
{
	struct trail_frame *frames = trail->frames;
	struct path *path = NULL;
	uint32_t known = leaf;

	for (uint32_t i = 0, frame = leaf; i < PREFETCHED_FRAMES; i++)
		tree_prefetch(tree, frames[frame = frames[frame].caller].hash);
	while (!path && frames[known].caller != known) {
		frames[frames[known].caller].callee = (uint16_t)known;
		known = frames[known].caller;
		path = tree_find(tree, frames[known].hash);
	}
	if (!path)
		return NULL;

	struct path above = *path;

	while ((known = frames[known].callee) != leaf)
		if (!tree_pass_through(tree, &above, frames[known].site))
			return NULL;
	return tree_child(tree, &above, frames[leaf].site);
}

struct path *trail_path_slowly(struct trail *trail, struct tree *tree, uint32_t leaf)
{
	struct path *path = tree_find(tree, trail->frames[leaf].hash);

	if (!path)
		return add_path(trail, tree, leaf);
	return trail->frames[leaf].caller == leaf ? path : tree_bring_home(tree, path);
}
