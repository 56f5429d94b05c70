#include "lib/record/join.h"

#include "lib/base/peek.h"
#include "lib/record/labels.h"
#include "lib/record/team_frames.h"
#include "lib/record/threads.h"

enum { CONTEXT_CHUNK = 64 };

_Static_assert((int)WALK_LABEL_BITS == (int)LABELS_REGION_SHIFT, "a walk leaves out the regions");

HOT_DATA _Atomic bool join_is_needed;

/* What is to be joined with the outer `depth` frames of a recorder's last walk. */
struct parts {
	struct walk *walk;
	struct python_stack *python; /* null without Python's frames */
	struct team_place team;
	uint32_t labels, depth;
	bool is_time;
};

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

/* Adds the stack of a node of an upward tree. A hook may have little stack, so it takes a few sites at a
 * time. */
static void add_context(struct builder *builder, uint32_t context)
{
	uint32_t sites[CONTEXT_CHUNK], depth = context ? tree_node(context)->depth : 0;

	for (uint32_t done = 0; done < depth; done += CONTEXT_CHUNK) {
		for (const struct node *node = tree_node(context); node->depth > done;
		     node = tree_node(node->parent))
			if (node->depth <= done + CONTEXT_CHUNK)
				sites[node->depth - 1 - done] = node->site;
		for (uint32_t i = 0; i < CONTEXT_CHUNK && done + i < depth; i++)
			// NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): each depth was met
			add_site(builder, sites[i]);
	}
}

/* Python's frames that have no native one come first, and those of the frames before cut->first are in the
 * context. */
static void add_sites(struct builder *builder, const struct parts *parts, const struct team_cut *cut)
{
	const struct python_stack *stack = parts->python;
	uint32_t left = stack ? stack->count : 0, collector = 0;

	add_context(builder, cut->context);
	for (; left && stack->frames[left - 1].native < cut->first; left--)
		add_site(builder, cut->context ? 0 : stack->frames[left - 1].site);
	for (uint32_t native = cut->first; native <= cut->last; native++) {
		site_entry entry = walk_frame(parts->walk, native).entry;

		if (!(entry & QUICK_OWN) && !team_frames_hide(cut, native, entry)) {
			add_site(builder, stack ? python_site_above(parts->walk, native) : 0);
			add_site(builder, site_id(entry));
		}
		if (stack && !collector)
			add_site(builder, collector = python_site_below(parts->walk, native));
		while (left && stack->frames[left - 1].native == native)
			add_site(builder, stack->frames[--left].site);
	}
	add_site(builder, cut->wait_site);
}

INLINE bool has_nothing_to_join(const struct parts *parts)
{
	return !parts->python && !parts->team.context && !labels_region(parts->labels);
}

INLINE uint64_t joined_hash(const struct parts *parts, uint64_t native_hash)
{
	uint64_t hash = tree_hash(native_hash + (parts->python ? parts->python->hash : 0), MARKER_END);

	if (parts->team.context)
		hash = hash_mix(hash + teams_place_key(parts->team) * 2 + parts->is_time);
	return tree_hash(hash, labels_region(parts->labels));
}

RARE static struct path *join_anew(const struct parts *parts, const struct path *native)
{
	struct walk *walk = parts->walk;
	const uint64_t hash = joined_hash(parts, native->hash);
	const bool is_broken =
		tree_node((walk->depth ? walk_path(walk, 0) : native)->node)->site == MARKER_BROKEN;
	const struct team_cut cut = team_frames_cut(parts->team, walk, parts->depth, parts->is_time);
	struct builder counter = { 0 }, builder = { .tree = &walk->tree };

	if (parts->python)
		python_place_frames(parts->python, walk);
	add_sites(&counter, parts, &cut);
	builder.length = counter.added;
	builder.path =
		tree_root(&walk->tree, parts->team.phase == TEAM_IDLE ? labels_in_region(parts->labels, 0)
								      : parts->labels);
	if (is_broken && !cut.context)
		builder.path = tree_child(&walk->tree, builder.path, MARKER_BROKEN);
	add_sites(&builder, parts, &cut);
	return tree_alias(&walk->tree, builder.path, hash);
}

INLINE struct parts parts_of(struct recorder *recorder, const struct thread *thread, bool is_time)
{
	return (struct parts){ .walk = &recorder->walk,
			       .team = teams_place(&thread->teams, is_time),
			       .labels = load_relaxed(recorder->walk.labels),
			       .is_time = is_time };
}

bool join_has_regions(struct recorder *recorder)
{
	const struct parts parts = parts_of(recorder, recorder->thread, false);

	return !has_nothing_to_join(&parts);
}

/* The stack cache may have given the path without its frames. The parts are made again, so that the caller's
 * stay in registers. */
RARE static struct path *walk_again_and_join(struct recorder *recorder, struct python_stack *stack,
					     bool is_time, struct position at)
{
	struct walk *walk = &recorder->walk;
	struct parts parts = parts_of(recorder, recorder->thread, is_time);
	struct path *native = walk_keep_from_call(walk, at.pc, at.sp, at.fp) ? walk_kept_path(walk) : NULL;

	parts.python = stack;
	parts.depth = walk->depth;
	return !native ? NULL : tree_find(&walk->tree, joined_hash(&parts, native->hash)) ?: join_anew(&parts, native);
}

struct path *join_from_call(struct recorder *recorder, uintptr_t pc, uintptr_t sp, uintptr_t fp, bool is_time)
{
	struct walk *walk = &recorder->walk;
	const struct position at = { pc, sp, fp };
	struct path *path = walk_cached(walk, at);

	if (!path && !walk_keep_from_call(walk, pc, sp, fp))
		return NULL;

	struct parts parts = parts_of(recorder, recorder->thread, is_time);
	const bool may_be_in_python = load_relaxed(&python.is_on);
	const uint64_t opened = may_be_in_python ? peek_open() : 0;

	if (may_be_in_python && python_stack_read(&recorder->python, (struct address_range){ 0 }))
		parts.python = &recorder->python;
	if (has_nothing_to_join(&parts))
		path = path ?: walk_kept_path(walk);
	else
		path = tree_find(&walk->tree, joined_hash(&parts, walk->hash))
			       ?: walk_again_and_join(recorder, parts.python, is_time, at);
	python_stack_done(&recorder->python);
	peek_close(opened);
	return path;
}

static struct path *join_walked(struct parts *parts, struct path *native, uint32_t hook)
{
	struct walk *walk = parts->walk;
	struct path *path = hook ? walk_path(walk, hook) : native;

	parts->depth = hook ?: walk->depth;
	if (path && !has_nothing_to_join(parts))
		path = tree_find(&walk->tree, joined_hash(parts, path->hash)) ?: join_anew(parts, path);
	return hook ? tree_child(&walk->tree, path, MARKER_OVERHEAD) : path;
}

struct path *join_interrupted(struct recorder *recorder, struct path *native, uint32_t hook)
{
	struct parts parts = parts_of(recorder, recorder->thread, true);

	if (!native || !load_acquire(&python.is_on))
		return join_walked(&parts, native, hook);

	uint64_t mask = fault_guard_open();

	if (python_stack_read(&recorder->python, python_unready_range(parts.walk)))
		parts.python = &recorder->python;

	struct path *path = join_walked(&parts, native, hook);

	python_stack_done(&recorder->python);
	fault_guard_close(mask);
	parts.walk->extra_effort += recorder->python.count;
	return path;
}

struct path *join_blocked(struct recorder *recorder, struct path *native, uint32_t hook,
			  const struct thread *thread)
{
	struct parts parts = parts_of(recorder, thread, true);

	if (native && load_acquire(&python.is_on) &&
	    python_stack_read_other(&recorder->python, thread->handle))
		parts.python = &recorder->python;

	struct path *path = join_walked(&parts, native, hook);

	python_stack_done(&recorder->python);
	return path;
}

struct path *join_copied(struct recorder *recorder, struct path *native, uint32_t hook, const void *bytes,
			 size_t size)
{
	struct parts parts = parts_of(recorder, recorder->thread, true);

	if (native && join_is_needed)
		parts.team = team_frames_place_in_copy(parts.walk, bytes, size);
	return join_walked(&parts, native, hook);
}

RARE static struct path *add_context_anew(struct tree *tree, uint32_t labels, uint32_t context, uint64_t hash)
{
	struct builder builder = { tree, tree_root(tree, labels), .length = tree_node(context)->depth };

	add_context(&builder, context);
	return tree_alias(tree, builder.path, hash);
}

struct path *join_context(struct tree *tree, uint32_t labels, uint32_t context)
{
	const uint64_t hash = hash_mix((uint64_t)context << 32 | labels);

	return (likely(tree->paths) ? tree_find(tree, hash) : NULL)
		       ?: add_context_anew(tree, labels, context, hash);
}

uint32_t join_most_frames(const struct recorder *recorder)
{
	uint32_t context = teams_place(&recorder->thread->teams, true).context;

	return recorder->walk.depth + recorder->python.count + (context ? tree_node(context)->depth : 0);
}
