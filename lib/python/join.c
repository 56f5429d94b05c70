#include "lib/python/join.h"

#include "lib/base/peek.h"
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

/* Python's own locks wait on semaphores, and only the GIL on a condition variable. */
static bool waits_for_gil(const struct landmarks *landmarks, const struct walk *walk, uint32_t depth)
{
	if (!python.is_alone || depth == 1 ||
	    !range_holds(&landmarks->code, walk_frame(walk, depth - 1).at.pc))
		return false;

	const char *name = sites_get(site_id(walk_frame(walk, depth).entry))->name;

	return name && strstr(name, "pthread_cond_") && strstr(name, "wait");
}

/* Makes a path of `length` sites that come one by one, with a gap if it is too deep. Without a tree it only
 * counts. */
struct builder {
	struct tree *tree;
	struct path *path;
	uint32_t length, added;
};

static void add_site(struct builder *builder, uint32_t site)
{
	if (!site)
		return;

	uint32_t position = ++builder->added;
	bool is_in_gap = builder->length > WALK_WHOLE_FRAMES && position > WALK_OUTER_FRAMES &&
			 position <= builder->length - WALK_INNER_FRAMES;

	if (builder->tree && (!is_in_gap || position == WALK_OUTER_FRAMES + 1))
		builder->path = tree_child(builder->tree, builder->path, is_in_gap ? MARKER_GAP : site);
}

static void add_sites(struct builder *builder, const struct python_stack *stack, const struct walk *walk,
		      uint32_t depth)
{
	const struct landmarks *landmarks = landmarks_get();
	uint32_t left = stack->count;
	bool is_collecting = false;

	for (uint32_t native = 0; native <= depth; native++) {
		struct fresh_frame frame =
			native ? walk_frame(walk, native) : (struct fresh_frame){ .entry = QUICK_OWN };

		if (!(frame.entry & QUICK_OWN)) {
			add_site(builder, waits_for_gil(landmarks, walk, native) ? landmarks->gil_site : 0);
			add_site(builder, site_id(frame.entry));
		}
		if (!is_collecting && (is_collecting = landmark_holds(landmarks->collector, frame.at.pc - 1)))
			add_site(builder, landmarks->collector_site);
		while (left && stack->frames[left - 1].native == native)
			add_site(builder, stack->frames[--left].site);
	}
}

INLINE uint64_t joined_hash(const struct python_stack *stack, const struct path *native)
{
	return tree_hash(native->hash + stack->hash, MARKER_END);
}

RARE static struct path *join_anew(struct python_stack *stack, struct walk *walk, struct path *native,
				   uint32_t depth)
{
	const uint64_t hash = joined_hash(stack, native);
	struct builder counter = { 0 };

	if (python.call.first_interpreter() != python.call.main_interpreter())
		log_warning("the program has subinterpreters, and a stack has the Python frames of only one "
			    "interpreter");
	if (python.layout.anchors == ANCHORS_NONE)
		place_in_pairs(stack, walk, landmarks_get());
	else
		place_by_anchors(stack, walk);
	add_sites(&counter, stack, walk, depth);

	struct builder builder = { &walk->tree, walk->depth ? walk_path(walk, 0) : native,
				   .length = counter.added };

	add_sites(&builder, stack, walk, depth);
	return tree_alias(&walk->tree, builder.path, hash);
}

static struct path *join(struct python_stack *stack, struct walk *walk, struct path *native, uint32_t depth)
{
	return tree_find(&walk->tree, joined_hash(stack, native)) ?: join_anew(stack, walk, native, depth);
}

struct path *python_walk_from_call(struct python_stack *stack, struct walk *walk, uintptr_t pc, uintptr_t sp,
				   uintptr_t fp)
{
	struct path *path = walk_from_call(walk, pc, sp, fp);
	uint64_t opened = peek_open();

	if (path && python_stack_read(stack, (struct address_range){ 0 })) {
		path = tree_find(&walk->tree, joined_hash(stack, path));
		/* The stack cache may have given the path without its frames. */
		if (unlikely(!path) && (path = walk_frames_from_call(walk, pc, sp, fp)))
			path = join(stack, walk, path, walk->depth);
	}
	python_stack_done(stack);
	peek_close(opened);
	return path;
}

struct path *join_interrupted(struct python_stack *stack, struct walk *walk, struct path *native,
			      uint32_t depth)
{
	if (!native || !load_acquire(&python.is_on))
		return native;

	struct position leaf = walk_frame(walk, walk->depth).at;
	struct address_range unready = { leaf.sp,
					 walk->depth > 1 && leaf.pc - python.eval < EVAL_PROLOGUE_BYTES
						 ? walk_frame(walk, walk->depth - 1).at.sp - leaf.sp
						 : 0 };
	uint64_t mask = fault_guard_open();
	struct path *path = python_stack_read(stack, unready) ? join(stack, walk, native, depth) : native;

	python_stack_done(stack);
	fault_guard_close(mask);
	walk->extra_effort += stack->count;
	return path;
}

struct path *join_blocked(struct python_stack *stack, struct walk *walk, struct path *native, uint32_t depth,
			  pthread_t thread)
{
	if (!native || !load_acquire(&python.is_on))
		return native;

	struct path *path =
		python_stack_read_other(stack, thread) ? join(stack, walk, native, depth) : native;

	python_stack_done(stack);
	return path;
}
