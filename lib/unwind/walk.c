/* walk.c - the stack walk's inner loop, and the upkeep of the kept frames and their checks. walk.h explains
 * the method. -mp makes a walk for every allocation, so this is the hottest code in the library. */
#include "lib/unwind/walk.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"
#include "lib/unwind/stack_cache.h"
#include "lib/unwind/step.h"

#include <string.h>

enum { FIRST_CAPACITY = 64, MAX_CAPACITY = 1 << 20, NEEDS_FP = 1U << ARCH_FP, CALLS_BEFORE_CACHE = 1000 };
enum { SKIPPING_DEPTH = 2 * WALK_WHOLE_FRAMES + WALK_INNER_FRAMES };

/* A frame of the last stack. frames[0] is a sentinel above every stack, whose hash is that of the tree's
 * root, or of MARKER_BROKEN below the root. */
struct kept_frame {
	struct position at;
	site_entry entry;
	uint64_t hash;   /* of the path to here, which may have no node yet */
	uint32_t checks; /* the first so many checks confirm all steps from here outwards */
	uint32_t depth;
	uint32_t needs; /* a mask of the registers, besides sp, on which those steps depend */
};

static size_t arrays_bytes(size_t capacity)
{
	return capacity * (sizeof(struct kept_frame) + sizeof(struct fresh_frame) +
			   STEP_MAX_SLOTS * sizeof(struct check));
}

/* Doubles the three arrays, which share one block. The first block is from the arena and is never freed. */
RARE static bool grow(struct walk *walk)
{
	size_t old = walk->capacity, capacity = old ? 2 * old : FIRST_CAPACITY;

	if (capacity > MAX_CAPACITY)
		return false;

	struct kept_frame *frames =
		old ? pages_map(arrays_bytes(capacity)) : arena_take_sparse(arrays_bytes(capacity));

	if (!frames)
		return false;

	struct fresh_frame *fresh = (struct fresh_frame *)(frames + capacity);
	struct check *checks = (struct check *)(fresh + capacity);

	if (old) {
		memcpy(frames, walk->frames, (walk->depth + 1) * sizeof(*frames));
		memcpy(fresh, walk->fresh, old * sizeof(*fresh));
		memcpy(checks, walk->checks, (frames[walk->depth].checks + 1) * sizeof(*checks));
	}
	struct kept_frame *before = walk->frames;

	walk->frames = frames;
	walk->fresh = fresh;
	walk->checks = checks;
	/* A signal handler may longjmp() out at any point, so the capacity must not rise before the arrays
	 * have. */
	atomic_signal_fence(memory_order_release);
	walk->capacity = (uint32_t)capacity;
	if (old > FIRST_CAPACITY)
		pages_unmap(before, arrays_bytes(old));
	return true;
}

void walk_forget(struct walk *walk)
{
	walk->kept_labels = 0; /* no thread has these labels, so the next walk calls start_over() */
}

void walk_restart(struct walk *walk, bool keep_nodes)
{
	tree_restart(&walk->tree, keep_nodes);
	walk->capacity = walk->depth = 0;
	walk_forget(walk);
}

INLINE uint32_t root_labels(const struct walk *walk)
{
	return load_relaxed(walk->labels) % (1U << WALK_LABEL_BITS);
}

/* Empties the kept frames and the stack cache. Returns false when there is no memory. */
RARE static bool start_over(struct walk *walk)
{
	uint32_t generation = load_acquire(&sites_generation);

	if (!walk->capacity && !grow(walk))
		return false;
	walk->depth = 0;
	walk->frames[0] = (struct kept_frame){ .at.sp = UINTPTR_MAX };
	walk->checks[0] = (struct check){ .depth = 1 };
	walk->kept_labels = root_labels(walk);
	walk->kept_generation = generation;
	if (walk->cache)
		stack_cache_forget(walk->cache);
	return true;
}

INLINE bool is_ready(struct walk *walk)
{
	return likely(walk->kept_labels == root_labels(walk) &&
		      walk->kept_generation == load_relaxed(&sites_generation)) ||
	       start_over(walk);
}

/* Whether a check's slot lies in the readable `span` from `sp` upwards, and still has its value. */
INLINE bool passes(const struct check *check, uintptr_t sp, uintptr_t span)
{
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is above sp
	return (uintptr_t)check->slot - sp < span && *check->slot == check->value;
}

/* Whether the steps out of the kept frames after `outer`, up to `inner`, are unchanged. */
static bool steps_hold(const struct walk *walk, uint32_t outer, uint32_t inner, uintptr_t sp, uintptr_t span)
{
	for (uint32_t i = walk->frames[outer].checks; i < walk->frames[inner].checks; i++)
		if (!passes(&walk->checks[i], sp, span))
			return false;
	return true;
}

/* Returns how many checks of a very deep stack are taken to pass; see walk.h. The last WALK_INNER_FRAMES
 * above `sp` are left to the caller, since that is where the stack usually changes. */
RARE static uint32_t pass_deep_checks(const struct walk *walk, uintptr_t sp, uintptr_t span)
{
	uint32_t above = 0;

	for (uint32_t stride = MAX_CAPACITY / 2; stride; stride /= 2)
		if (above + stride <= walk->depth && walk->frames[above + stride].at.sp >= sp)
			above += stride;
	if (above <= SKIPPING_DEPTH)
		return 0;

	const uint32_t inner = above - WALK_INNER_FRAMES;

	return steps_hold(walk, 0, WALK_WHOLE_FRAMES, sp, span) &&
			       steps_hold(walk, inner - WALK_WHOLE_FRAMES, inner, sp, span)
		       ? walk->frames[inner].checks
		       : 0;
}

/* Runs the checks, outermost first, until one fails or its slot lies outside the readable range from `sp` to
 * `limit`. Returns the innermost kept frame from which all steps outwards are unchanged. */
INLINE struct kept_frame *confirm_kept_frames(const struct walk *walk, uintptr_t sp, uintptr_t limit)
{
	const struct check *check = walk->checks;
	uintptr_t span = limit - sp < sizeof(sp) ? 0 : limit - sp - (sizeof(sp) - 1);

	if (unlikely(walk->depth > SKIPPING_DEPTH))
		check += pass_deep_checks(walk, sp, span);
	while (passes(check, sp, span))
		check++;
	return &walk->frames[check->depth - 1];
}

/* Whether a walk that has got to `at` would go on as it did from `kept`. The walk carries only sp and fp, so
 * a kept frame that needs any other register never matches. */
INLINE bool is_same_frame(const struct kept_frame *kept, struct position at)
{
	return kept->at.sp == at.sp && kept->at.pc == at.pc &&
	       (!kept->needs || (kept->needs == NEEDS_FP && kept->at.fp == at.fp));
}

/* keep_step() for a frame without a quick rule, or whose callers need a register other than fp. */
RARE static uint32_t keep_general_step(struct stepper *stepper, size_t index, struct kept_frame *frame,
				       struct check *checks)
{
	struct step_inputs inputs;

	if (!step_inputs(stepper, index, frame[-1].at.sp, frame[-1].needs, &inputs)) {
		frame->needs = 0;
		checks[0] = (struct check){ .depth = frame->depth };
		return 1;
	}
	frame->needs = inputs.registers;
	for (unsigned i = 0; i < inputs.slot_count; i++)
		checks[i] = (struct check){ inputs.slots[i], *inputs.slots[i], frame->depth };
	return inputs.slot_count;
}

/* Writes the checks for the step from fresh[index], which is kept as `frame`, sets frame->needs, and returns
 * the number of checks. Most code uses fp as an ordinary register, whose value changes from call to call, so
 * a saved fp is checked only if the rule of some outer frame needs it. */
INLINE uint32_t keep_step(struct stepper *stepper, size_t index, struct kept_frame *frame,
			  struct check *checks)
{
	const struct kept_frame *caller = frame - 1;
	uint32_t quick = (uint32_t)frame->entry, wanted = caller->needs;

	if (unlikely(!(quick & QUICK) || (wanted & ~(uint32_t)NEEDS_FP)))
		return keep_general_step(stepper, index, frame, checks);

	const uintptr_t *slot = (const uintptr_t *)(caller->at.sp - quick_return_bytes(quick));

	checks[0] = (struct check){ slot, ARCH_SIGNS_RETURNS && !stepper->copy ? *slot : caller->at.pc,
				    frame->depth };
	frame->needs = quick & QUICK_FROM_FP ? NEEDS_FP : 0;
	if (!wanted)
		return 1;
	if (!(quick & QUICK_SAVES_FP)) {
		frame->needs = NEEDS_FP;
		return 1;
	}
	checks[1] = (struct check){ (const uintptr_t *)(caller->at.sp - quick_slot_bytes(quick)),
				    caller->at.fp, frame->depth };
	return 2;
}

/* The hash of a path after one more frame. The library's own frames are left out of paths. */
INLINE uint64_t extend_hash(uint64_t hash, site_entry entry)
{
	return unlikely(entry & QUICK_OWN) ? hash : tree_hash(hash, site_id(entry));
}

static struct path *descend(struct walk *walk, struct path *path, uint32_t first, uint32_t last)
{
	for (uint32_t i = first; i <= last; i++)
		if (!(walk->frames[i].entry & QUICK_OWN))
			path = tree_child(&walk->tree, path, site_id(walk->frames[i].entry));
	return path;
}

/* Adds the nodes that the path lacks. The node of frames[0] must exist. */
struct path *walk_path(struct walk *walk, uint32_t depth)
{
	uint32_t known = depth;
	struct path *path;

	while (!(path = tree_find(&walk->tree, walk->frames[known].hash)))
		known--;
	return descend(walk, path, known + 1, depth);
}

static NOINLINE struct path *path_to_leaf(struct walk *walk)
{
	if (walk->depth <= WALK_WHOLE_FRAMES)
		return walk_path(walk, walk->depth);
	return descend(walk, tree_child(&walk->tree, walk_path(walk, WALK_OUTER_FRAMES), MARKER_GAP),
		       walk->depth - WALK_INNER_FRAMES + 1, walk->depth);
}

RARE static struct path *fail(struct walk *walk)
{
	walk_forget(walk);
	return NULL;
}

/* Keeps the first `count` fresh frames as the callees of the kept `frame`, in place of the ones that it had.
 * Returns the path of the whole stack. */
INLINE struct path *keep_frames(struct stepper *stepper, struct kept_frame *frame, size_t count)
{
	struct walk *walk = stepper->walk;
	uint32_t depth = frame->depth, checks = frame->checks;
	uint64_t hash = frame->hash;

	while (unlikely(depth + count + 2 > walk->capacity)) {
		if (!grow(walk))
			return fail(walk);
		frame = &walk->frames[depth];
	}
	for (const struct fresh_frame *fresh = walk->fresh + count; count--;) {
		frame++;
		fresh--;
		frame->at = fresh->at;
		frame->entry = fresh->entry;
		frame->hash = hash = extend_hash(hash, fresh->entry);
		frame->depth = ++depth;
		frame->checks = checks += keep_step(stepper, count, frame, &walk->checks[checks]);
	}
	walk->checks[checks].slot = NULL;
	walk->checks[checks].depth = depth + 1;
	walk->depth = depth;

	struct path *path = tree_find(&walk->tree, hash);

	return likely(path) ? path : path_to_leaf(walk);
}

/* Keeps a stack that shares no frame with the last one. `end` says why the walk stopped. If the outermost
 * frame's address alone does not explain that, the frame gets a check that always fails. */
RARE static struct path *keep_whole(struct stepper *stepper, size_t count, enum step end)
{
	struct walk *walk = stepper->walk;
	struct path *top = tree_root(&walk->tree, walk->kept_labels);

	walk->extra_effort += (uint32_t)count;
	if (end == STEP_FAILED && (end = step_salvage(stepper, &count)) == STEP_FAILED)
		top = tree_child(&walk->tree, top, MARKER_BROKEN);
	if (!top || !count)
		return start_over(walk) ? top : fail(walk);

	const struct fresh_frame *outermost = &walk->fresh[--count];

	walk->depth = 1;
	walk->checks[0] = (struct check){ .depth = 1 };
	walk->frames[0].hash = top->hash;
	walk->frames[1] = (struct kept_frame){ outermost->at, outermost->entry,
					       extend_hash(top->hash, outermost->entry),
					       .checks = end != STEP_ENTRY, .depth = 1 };
	return keep_frames(stepper, &walk->frames[1], count);
}

static struct path *unwind_from_here(struct walk *walk);

/* Steps outwards from `at` until it arrives at a kept frame that the checks have confirmed, or at the end of
 * the stack. */
INLINE struct path *unwind(struct stepper *stepper, struct position at)
{
	struct walk *walk = stepper->walk;
	uintptr_t limit = stack_limit(walk->stack, at.sp);
	struct kept_frame *kept = confirm_kept_frames(walk, at.sp, limit);
	size_t count = 0;

	for (;; count++) {
		while (kept->at.sp < at.sp)
			kept--;
		if (is_same_frame(kept, at))
			return keep_frames(stepper, kept, count);
		if (unlikely(count + 3 >= walk->capacity)) {
			ptrdiff_t index = kept - walk->frames;

			if (!grow(walk))
				return keep_whole(stepper, count, STEP_FAILED);
			kept = &walk->frames[index];
		}

		site_entry entry = sites_cached(at.pc);
		uint32_t quick = (uint32_t)entry;
		uintptr_t cfa = quick_cfa(quick, at);

		walk->fresh[count] = (struct fresh_frame){ at, entry };
		if (likely((quick & QUICK) && cfa >= at.sp + quick_slot_bytes(quick) && cfa <= limit)) {
			// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is above sp
			uintptr_t lowest = *(const uintptr_t *)(cfa - quick_slot_bytes(quick));

			at.pc = arch_plain_address(*(const uintptr_t *)(cfa - quick_return_bytes(quick)));
			at.fp ^= (at.fp ^ lowest) &
				 -(uintptr_t) !!(quick & QUICK_SAVES_FP); /* no branch to mispredict */
			at.sp = cfa;
			continue;
		}

		/* The address is new, or has no quick rule, or its frame is not known to be readable. */
		bool no_memory = false;
		struct position caller;

		walk->fresh[count].entry = sites_learn(at.pc, &no_memory);
		if (no_memory)
			return NULL;
		if (!walk->fresh[count].entry)
			return keep_whole(stepper, count, at.pc ? STEP_FAILED : STEP_ZERO);

		enum step step = step_out(stepper, count, &caller);

		if (stepper->wants_registers)
			return unwind_from_here(walk);
		if (step != STEP_ON)
			return keep_whole(stepper, count + 1, step);
		at = caller;
		limit = step_limit(stepper, at.sp);
	}
}

static NOINLINE struct path *unwind_out_of_line(struct stepper *stepper, struct position at)
{
	return unwind(stepper, at);
}

/* A hook knows only its caller's pc, sp and fp. When a rule needs another register, the walk starts again
 * from here, inside the library, where all the preserved registers can be captured. */
RARE static struct path *unwind_from_here(struct walk *walk)
{
	uintptr_t registers[ARCH_REGISTERS] = { 0 };
	struct stepper stepper = { .walk = walk, .registers = registers };
	struct position at;

	arch_capture(registers, &at);
	return unwind_out_of_line(&stepper, at);
}

/* Stores the stack that has just been walked from `at`, if pc, sp and fp are all that it needs besides its
 * checks. The stack cache takes an fp of 0 to mean any, so a stack that needs fp to be 0 is left out. */
RARE static void store_in_cache(struct walk *walk, struct stack_cache_entry *cached, const struct path *path,
				struct position at)
{
	const struct kept_frame *leaf = &walk->frames[walk->depth];

	if (!walk->depth || !is_same_frame(leaf, at) || (leaf->needs && !at.fp))
		return;
	at.fp = leaf->needs ? at.fp : 0;
	stack_cache_store(walk->cache, cached, path, at, stack_limit(walk->stack, at.sp), walk->checks,
			  leaf->checks);
}

/* The rest of walk_from_call(), after a miss in the stack cache. */
static NOINLINE struct path *walk_and_note(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp,
					   uint64_t key)
{
	struct stepper stepper = { .walk = walk };
	struct path *path = unwind(&stepper, (struct position){ pc, sp, fp });

	if (unlikely(!walk->cache)) {
		if (++walk->calls % CALLS_BEFORE_CACHE == 0) /* most threads never need a cache */
			walk->cache = arena_take(sizeof(*walk->cache));
	} else if (likely(path) && stack_cache_note(stack_cache_entry(walk->cache, key), key, path)) {
		store_in_cache(walk, stack_cache_entry(walk->cache, key), path,
			       (struct position){ pc, sp, fp });
	}
	return path;
}

/* The return address of the frame `at`, if a quick rule finds it within the thread's stack, or else 0. It
 * only goes into the stack cache's key, so a wrong value costs no more than a miss. */
INLINE uintptr_t peek_return_address(const struct walk *walk, struct position at)
{
	uint32_t quick = (uint32_t)sites_cached(at.pc);
	uintptr_t slot = quick_cfa(quick, at) - quick_return_bytes(quick);

	return likely((ARCH_CALL_PUSHES || (quick & QUICK)) && at.sp >= walk->stack->low && slot >= at.sp &&
		      slot < walk->stack->high - sizeof(slot) && walk->stack->high)
		       ? *(const uintptr_t *)slot
		       : 0;
}

struct path *walk_from_call(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	struct position at = { pc, sp, fp };
	uint64_t key = 0;

	if (!is_ready(walk))
		return NULL;
	if (likely(walk->cache)) {
		key = stack_cache_key(walk->cache, at, peek_return_address(walk, at));

		struct stack_cache_entry *cached = stack_cache_entry(walk->cache, key);

		if (stack_cache_matches(walk->cache, cached, key, at))
			return &cached->path;
	}
	return walk_and_note(walk, pc, sp, fp, key);
}

struct path *walk_frames_from_call(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	struct stepper stepper = { .walk = walk };

	return is_ready(walk) ? unwind_out_of_line(&stepper, (struct position){ pc, sp, fp }) : NULL;
}

struct path *walk_from_signal(struct walk *walk, const ucontext_t *context)
{
	struct stepper stepper = { .walk = walk, .context = context };

	walk->extra_effort = 0;
	if (!is_ready(walk))
		return NULL;
	return unwind_out_of_line(&stepper,
				  (struct position){ *arch_context_slot(context, ARCH_PC) + 1,
						     *arch_context_slot(context, ARCH_SP) & STEP_MAX_SP,
						     *arch_context_slot(context, ARCH_FP) });
}

struct path *walk_from_blocked(struct walk *walk, uintptr_t pc, uintptr_t sp)
{
	struct stepper stepper = { .walk = walk, .is_blocked = true };

	return start_over(walk)
		       ? unwind_out_of_line(&stepper, (struct position){ pc + 1, sp & STEP_MAX_SP, 0 })
		       : NULL;
}

struct path *walk_from_copy(struct walk *walk, struct position at, const void *bytes, size_t size)
{
	struct stepper stepper = { .walk = walk, .copy = bytes, .copy_bytes = size };

	at.sp &= STEP_MAX_SP;
	*walk->stack = (struct stack_bounds){ 0 }; /* so that every read goes to the copy */
	return start_over(walk) ? unwind_out_of_line(&stepper, at) : NULL;
}

struct fresh_frame walk_frame(const struct walk *walk, uint32_t depth)
{
	return (struct fresh_frame){ walk->frames[depth].at, walk->frames[depth].entry };
}

uint32_t walk_library_frame(const struct walk *walk, bool only_leaf)
{
	if (walk->depth > WALK_WHOLE_FRAMES)
		return 0;
	for (uint32_t i = walk->depth; i && (i == walk->depth || !only_leaf); i--)
		if (walk->frames[i].entry & QUICK_OWN)
			return i;
	return 0;
}
