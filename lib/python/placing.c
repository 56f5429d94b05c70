#include "lib/python/placing.h"

#include "lib/process/log.h"
#include "lib/python/landmarks.h"

#include <string.h>

/* Within so many bytes of its start, the eval function of 3.11 and 3.12 publishes its cframe and then fills
 * it. */
enum { EVAL_PROLOGUE_BYTES = 256 };

/* Returns the innermost native frame from `depth` outwards whose part of the stack holds the anchor, or 0. */
static uint32_t holder_of(const struct walk *walk, uint32_t depth, uintptr_t anchor)
{
	while (depth > 1 &&
	       (anchor < walk_frame(walk, depth).at.sp || anchor >= walk_frame(walk, depth - 1).at.sp))
		depth--;
	return depth > 1 ? depth : 0;
}

/* Frames whose anchor is in no native frame, as when the walk has broken off, keep a `native` of 0 and come
 * first. */
static void place_by_anchors(struct python_stack *stack, const struct walk *walk)
{
	uint32_t native = walk->depth;

	for (uint32_t i = 0, placed = 0; i < stack->count; i++) {
		if (!stack->frames[i].anchor)
			continue;
		for (native = holder_of(walk, native, stack->frames[i].anchor); placed <= i; placed++)
			stack->frames[placed].native = native;
	}
}

static bool is_eval(const struct landmarks *landmarks, const struct walk *walk, uint32_t depth)
{
	return landmark_holds(landmarks->eval, walk_frame(walk, depth).at.pc - 1);
}

/* The pairs are made from the inside, since a greenlet's stack and a broken one lack the outer frames of one
 * kind. An interrupted call of the eval function may not have linked its frame yet. */
static void place_in_pairs(struct python_stack *stack, const struct walk *walk,
			   const struct landmarks *landmarks)
{
	uint32_t native = walk->depth, evals = 0;

	for (uint32_t depth = 1; depth <= walk->depth; depth++)
		evals += is_eval(landmarks, walk, depth);
	if (evals == stack->count + 1 && is_eval(landmarks, walk, native))
		native--;
	for (uint32_t placed = 0; native && placed < stack->count; native--)
		if (is_eval(landmarks, walk, native))
			stack->frames[placed++].native = native;
}

void python_place_frames(struct python_stack *stack, const struct walk *walk)
{
	if (python.call.first_interpreter() != python.call.main_interpreter())
		log_warning("the program has subinterpreters, and a stack has the Python frames of only one "
			    "interpreter");
	if (python.layout.anchors == ANCHORS_NONE)
		place_in_pairs(stack, walk, landmarks_get());
	else
		place_by_anchors(stack, walk);
}

/* Python's own locks wait on semaphores, and only the GIL on a condition variable. */
uint32_t python_site_above(const struct walk *walk, uint32_t depth)
{
	const struct landmarks *landmarks = landmarks_get();

	if (!python.is_alone || depth == 1 ||
	    !range_holds(&landmarks->code, walk_frame(walk, depth - 1).at.pc))
		return 0;

	const char *name = sites_get(site_id(walk_frame(walk, depth).entry))->name;

	return name && strstr(name, "pthread_cond_") && strstr(name, "wait") ? landmarks->gil_site : 0;
}

uint32_t python_site_below(const struct walk *walk, uint32_t depth)
{
	const struct landmarks *landmarks = landmarks_get();

	return landmark_holds(landmarks->collector, walk_frame(walk, depth).at.pc - 1)
		       ? landmarks->collector_site
		       : 0;
}

struct address_range python_unready_range(const struct walk *walk)
{
	struct position leaf = walk_frame(walk, walk->depth).at;
	bool is_in_prologue = walk->depth > 1 && leaf.pc - python.eval < EVAL_PROLOGUE_BYTES;

	return (struct address_range){ leaf.sp, is_in_prologue
							? walk_frame(walk, walk->depth - 1).at.sp - leaf.sp
							: 0 };
}
