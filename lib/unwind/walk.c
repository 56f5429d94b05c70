/* walk.c - the stack walk's inner loop, and the upkeep of the kept frames and their checks. walk.h explains
 * the method. -mp makes a walk for every allocation, so this is the hottest code in the library. */
#include "lib/unwind/walk.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"
#include "lib/unwind/step.h"

#include <string.h>

enum { FIRST_CAPACITY = 64, MAX_CAPACITY = 1 << 20, NEEDS_FP = 1U << ARCH_FP };
enum { CALLS_BEFORE_CACHE = 1000, CALLS_OF_REST = 100000 }; /* most threads never need a cache */
enum { SKIPPING_DEPTH = 2 * WALK_WHOLE_FRAMES + WALK_INNER_FRAMES };

_Static_assert((int)TRAIL_FRAMES <= (int)WALK_WHOLE_FRAMES, "no stack in a trail has a gap");

/* A frame of the last stack. frames[0] is a sentinel above every stack, whose hash is that of the tree's
 * root, or of MARKER_BROKEN below the root. */
struct kept_frame {
	struct position at;
	site_entry entry;
	uint64_t hash;   /* of the path to here, which may have no node yet */
	uint32_t checks; /* the first so many checks confirm all steps from here outwards */
	uint32_t depth;
	uint32_t needs;    /* a mask of the registers, besides sp, on which those steps depend */
	uint32_t in_trail; /* its index there */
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
	walk->depth = walk->in_trail = 0;
	walk->frames[0] = (struct kept_frame){ .at.sp = UINTPTR_MAX };
	walk->checks[0] = (struct check){ .depth = 1 };
	walk->kept_labels = root_labels(walk);
	walk->kept_generation = generation;
	if (walk->resting_cache)
		stack_cache_forget(walk->resting_cache);
	return true;
}

INLINE bool is_current(const struct walk *walk)
{
	return walk->kept_labels == root_labels(walk) &&
	       walk->kept_generation == load_relaxed(&sites_generation);
}

static bool is_ready(struct walk *walk)
{
	return is_current(walk) || start_over(walk);
}

/* Whether a check's slot lies in the readable `span` from `sp` upwards, and still has its value. */
INLINE bool passes(const struct check *check, uintptr_t sp, uintptr_t span)
{
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is above sp
	return likely((uintptr_t)check->slot - sp < span) && likely(*check->slot == check->value);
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

/* Runs the checks from `check` inwards until one fails. Returns the innermost kept frame from which all steps
 * outwards are unchanged. */
INLINE struct kept_frame *confirm_from(const struct walk *walk, const struct check *check, uintptr_t sp,
				       uintptr_t span)
{
	/* A taken branch costs as much as a check, and gcc 12 ignores a pragma to unroll this loop. */
	while (passes(check, sp, span) && passes(++check, sp, span) && passes(++check, sp, span) &&
	       passes(++check, sp, span))
		check++;
	return &walk->frames[check->depth - 1];
}

/* The same for all checks. The stack is readable from `sp` to `limit`. */
static struct kept_frame *confirm_kept_frames(const struct walk *walk, uintptr_t sp, uintptr_t limit)
{
	uintptr_t span = limit - sp < sizeof(sp) ? 0 : limit - sp - (sizeof(sp) - 1);

	return confirm_from(
		walk, walk->checks + (walk->depth > SKIPPING_DEPTH ? pass_deep_checks(walk, sp, span) : 0),
		sp, span);
}

/* Whether a walk that has got to `at` would go on as it did from `kept`. The walk carries only sp and fp, so
 * a kept frame that needs any other register never matches. */
INLINE bool is_same_frame(const struct kept_frame *kept, struct position at)
{
	return !((kept->at.sp ^ at.sp) | (kept->at.pc ^ at.pc)) &&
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

	if (stepper && (!(quick & QUICK) || (wanted & ~(uint32_t)NEEDS_FP)))
		return keep_general_step(stepper, index, frame, checks);

	const uintptr_t *slot = (const uintptr_t *)(caller->at.sp - quick_return_bytes(quick));

	checks[0] = (struct check){ slot,
				    ARCH_SIGNS_RETURNS && !(stepper && stepper->copy) ? *slot : caller->at.pc,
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

static struct path *descend(struct walk *walk, struct path *from, uint32_t first, uint32_t last)
{
	while (last >= first && (walk->frames[last].entry & QUICK_OWN))
		last--;
	if (!from || last < first)
		return from;

	struct path path = *from;

	for (uint32_t i = first; i < last; i++)
		if (!(walk->frames[i].entry & QUICK_OWN) &&
		    !tree_pass_through(&walk->tree, &path, site_id(walk->frames[i].entry)))
			return NULL;
	return tree_child(&walk->tree, &path, site_id(walk->frames[last].entry));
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

static struct path *path_to_leaf(struct walk *walk)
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
 * There must be room for them. Without a stepper they must all have quick rules. */
INLINE void keep_frames(struct stepper *stepper, struct walk *walk, struct kept_frame *frame, size_t count)
{
	uint32_t depth = frame->depth, checks = frame->checks;
	uint64_t hash = frame->hash;
	struct check *const all_checks = walk->checks;

	walk->in_trail = (uint32_t)smaller(walk->in_trail, depth + 1);
	for (const struct fresh_frame *fresh = walk->fresh + count; count--;) {
		frame++;
		fresh--;
		frame->at.pc = fresh->at.pc; /* a wider copy would wait for the step's stores */
		frame->at.sp = fresh->at.sp;
		frame->at.fp = fresh->at.fp;
		frame->entry = fresh->entry;
		frame->hash = hash = extend_hash(hash, fresh->entry);
		frame->depth = ++depth;
		frame->checks = checks += keep_step(stepper, count, frame, &all_checks[checks]);
	}
	all_checks[checks].slot = NULL;
	all_checks[checks].depth = depth + 1;
	walk->depth = depth;
	walk->hash = hash;
}

/* Makes room for keep_frames(), calls it, and returns the path of the whole stack. */
static struct path *keep_and_find(struct stepper *stepper, uint32_t depth, size_t count)
{
	struct walk *walk = stepper->walk;

	while (depth + count + 2 > walk->capacity)
		if (!grow(walk))
			return fail(walk);
	keep_frames(stepper, walk, &walk->frames[depth], count);
	return path_to_leaf(walk);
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
	walk->in_trail = 0;
	walk->checks[0] = (struct check){ .depth = 1 };
	walk->frames[0].hash = top->hash;
	walk->frames[1] = (struct kept_frame){ outermost->at, outermost->entry,
					       extend_hash(top->hash, outermost->entry),
					       .checks = end != STEP_ENTRY, .depth = 1 };
	return keep_and_find(stepper, 1, count);
}

/* Moves `at` to its caller. Returns false, and leaves it, if there is no quick rule or if the frame does not
 * lie below `limit`. */
INLINE bool step_quickly(uint32_t quick, struct position *at, uintptr_t limit)
{
	const uintptr_t cfa = quick_cfa(quick, *at);

	if (unlikely(!(quick & QUICK) || cfa < at->sp + quick_slot_bytes(quick) || cfa > limit))
		return false;

	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is above sp
	const uintptr_t lowest = *(const uintptr_t *)(cfa - quick_slot_bytes(quick));

	at->pc = arch_plain_address(*(const uintptr_t *)(cfa - quick_return_bytes(quick)));
	at->fp ^= (at->fp ^ lowest) & -(uintptr_t) !!(quick & QUICK_SAVES_FP); /* no branch to mispredict */
	at->sp = cfa;
	return true;
}

static struct path *unwind_from_here(struct walk *walk);

/* Steps outwards from `at` until it arrives at a kept frame that the checks have confirmed, or at the end of
 * the stack. */
static struct path *unwind(struct stepper *stepper, struct position at)
{
	struct walk *walk = stepper->walk;
	uintptr_t limit = stack_limit(walk->stack, at.sp);
	struct kept_frame *kept = confirm_kept_frames(walk, at.sp, limit);
	size_t count = 0;

	for (;; count++) {
		while (kept->at.sp < at.sp)
			kept--;
		if (is_same_frame(kept, at))
			return keep_and_find(stepper, kept->depth, count);
		if (unlikely(count + 3 >= walk->capacity)) {
			ptrdiff_t index = kept - walk->frames;

			if (!grow(walk))
				return keep_whole(stepper, count, STEP_FAILED);
			kept = &walk->frames[index];
		}

		walk->fresh[count] = (struct fresh_frame){ at, sites_cached(at.pc) };
		if (step_quickly((uint32_t)walk->fresh[count].entry, &at, limit))
			continue;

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

/* A hook knows only its caller's pc, sp and fp. When a rule needs another register, the walk starts again
 * from here, inside the library, where all the preserved registers can be captured. */
RARE static struct path *unwind_from_here(struct walk *walk)
{
	uintptr_t registers[ARCH_REGISTERS] = { 0 };
	struct stepper stepper = { .walk = walk, .registers = registers };
	struct position at;

	arch_capture(registers, &at);
	return unwind(&stepper, at);
}

RARE static bool keep_slowly(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	struct stepper stepper = { .walk = walk };
	const struct path *path = is_ready(walk) ? unwind(&stepper, (struct position){ pc, sp, fp }) : NULL;

	walk->hash = path ? path->hash : 0;
	return path;
}

/* This is unwind() for the usual case, in which quick rules lead to a kept frame. It leaves all others to
 * keep_slowly(), before it has changed a kept frame. */
static NOINLINE bool keep_quickly(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	const uintptr_t limit = walk->stack->high;

	if (unlikely(!is_current(walk) || sp < walk->stack->low || sp + sizeof(sp) > limit ||
		     walk->depth > WALK_WHOLE_FRAMES))
		return keep_slowly(walk, pc, sp, fp);

	const uintptr_t cache = load_acquire(&sites_cache);
	struct kept_frame *kept = confirm_from(walk, walk->checks, sp, limit - sp - (sizeof(sp) - 1));
	struct fresh_frame *fresh = walk->fresh;
	const struct fresh_frame *const end =
		fresh + smaller(walk->capacity - 2, WALK_WHOLE_FRAMES) - kept->depth;

	for (struct position at = { pc, sp, fp };; fresh++) {
		kept -= kept->at.sp < at.sp; /* mostly enough, and no branch to mispredict */
		while (unlikely(kept->at.sp < at.sp))
			kept--;
		if (is_same_frame(kept, at))
			break;

		const site_entry entry = sites_cached_in(cache, at.pc);

		*fresh = (struct fresh_frame){ at, entry };
		if (unlikely(fresh >= end || !step_quickly((uint32_t)entry, &at, limit)))
			return keep_slowly(walk, pc, sp, fp);
	}
	keep_frames(NULL, walk, kept, (size_t)(fresh - walk->fresh));
	return true;
}

struct path *walk_find_in_cache(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	const struct position at = { pc, sp, fp };
	struct path *path = likely(is_current(walk)) ? stack_cache_find(walk->cache, at, walk->hash) : NULL;

	if (path)
		walk->hash = path->hash;
	return path;
}

/* Stores the stack that has just been walked from `at`, if pc, sp and fp are all that it needs besides its
 * checks. The stack cache takes an fp of 0 to mean any, so a stack that needs fp to be 0 is left out. */
static void store_in_cache(struct walk *walk, uint64_t key, struct position at)
{
	const struct kept_frame *leaf = &walk->frames[walk->depth];
	const struct path *path = tree_find(&walk->tree, walk->hash);

	if (!path || !walk->depth || !is_same_frame(leaf, at) || (leaf->needs && !at.fp))
		return;
	at.fp = leaf->needs ? at.fp : 0;
	stack_cache_store(walk->cache, key, path, at, stack_limit(walk->stack, at.sp), walk->checks,
			  leaf->checks);
}

static NOINLINE bool keep_after_miss(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	const uint64_t key = stack_cache_key((struct position){ pc, sp, fp }, walk->hash);

	if (!keep_quickly(walk, pc, sp, fp))
		return false;

	const enum stack_cache_advice advice = stack_cache_note_miss(walk->cache, key, walk->hash);

	if (advice == STACK_CACHE_STORE)
		store_in_cache(walk, key, (struct position){ pc, sp, fp });
	else if (advice == STACK_CACHE_REST)
		walk->cache = NULL;
	return true;
}

RARE static void wake_cache(struct walk *walk)
{
	walk->cache = walk->resting_cache = walk->resting_cache ?: arena_take_sparse(sizeof(*walk->cache));
	walk->calls_without_cache = CALLS_BEFORE_CACHE - CALLS_OF_REST;
}

bool walk_keep_from_call(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	if (!walk->cache && unlikely(++walk->calls_without_cache == CALLS_BEFORE_CACHE))
		wake_cache(walk);
	return walk->cache ? keep_after_miss(walk, pc, sp, fp) : keep_quickly(walk, pc, sp, fp);
}

uint16_t walk_add_to_trail(struct walk *walk, struct trail *trail)
{
	struct kept_frame *frame = &walk->frames[walk->in_trail];
	const struct kept_frame *const leaf = &walk->frames[walk->depth];
	uint32_t used = trail->used, last = walk->in_trail ? frame[-1].in_trail : used;

	if (unlikely(used + walk->depth + 1 - walk->in_trail > TRAIL_FRAMES || !walk->depth))
		return 0;
	for (; frame <= leaf; frame++) {
		if (likely(!(frame->entry & QUICK_OWN))) {
			trail->frames[used] =
				(struct trail_frame){ frame->hash, site_id(frame->entry), (uint16_t)last, 0 };
			last = used++;
		}
		frame->in_trail = last;
	}
	trail->used = used;
	walk->in_trail = walk->depth + 1;
	return (uint16_t)last;
}

struct path *walk_from_signal(struct walk *walk, const ucontext_t *context)
{
	struct stepper stepper = { .walk = walk, .context = context };

	walk->extra_effort = 0;
	if (!is_ready(walk))
		return NULL;
	return unwind(&stepper, (struct position){ *arch_context_slot(context, ARCH_PC) + 1,
						   *arch_context_slot(context, ARCH_SP) & STEP_MAX_SP,
						   *arch_context_slot(context, ARCH_FP) });
}

struct path *walk_from_blocked(struct walk *walk, uintptr_t pc, uintptr_t sp)
{
	struct stepper stepper = { .walk = walk, .is_blocked = true };

	return start_over(walk) ? unwind(&stepper, (struct position){ pc + 1, sp & STEP_MAX_SP, 0 }) : NULL;
}

struct path *walk_from_copy(struct walk *walk, struct position at, const void *bytes, size_t size)
{
	struct stepper stepper = { .walk = walk, .copy = bytes, .copy_bytes = size };

	at.sp &= STEP_MAX_SP;
	*walk->stack = (struct stack_bounds){ 0 }; /* so that every read goes to the copy */
	return start_over(walk) ? unwind(&stepper, at) : NULL;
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
