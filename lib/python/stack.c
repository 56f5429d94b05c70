/* stack.c - follows the chain of Python's frames. -mp does that for every allocation. */
#include "lib/python/stack.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"
#include "lib/base/peek.h"
#include "lib/python/interpreter.h"
#include "lib/unwind/tree.h"

#include <string.h>

/* The limits also end a chain that has a loop. */
enum { FIRST_CAPACITY = 64, MAX_FRAMES = 1 << 18, MAX_STATES = 1 << 16 };

enum { FIRST_PLACEHOLDER_OWNER = 3, CODE_TAG_BITS = 3, MEMO_BITS = 7, OFFSET_SHIFT = 44 };

/* The site of a position that this thread has met lately. */
struct site_memo {
	uint64_t key; /* 0 in an empty one */
	uint32_t site;
};

/* Doubles the array. The first is from the arena and is never freed. */
RARE static bool grow(struct python_stack *stack)
{
	struct python_frame *old = stack->frames;
	uint32_t before = stack->capacity, capacity = before ? 2 * before : FIRST_CAPACITY;
	struct python_frame *frames =
		before ? pages_map(capacity * sizeof(*old)) : arena_take(capacity * sizeof(*old));

	if (!frames)
		return false;
	if (before)
		memcpy(frames, old, before * sizeof(*old));
	stack->frames = frames;
	atomic_signal_fence(memory_order_release); /* a signal handler may longjmp() out at any point */
	stack->capacity = capacity;
	if (before > FIRST_CAPACITY)
		pages_unmap(old, before * sizeof(*old));
	return true;
}

/* Empties the memo if any code has died since it was last used. Returns false when there is no memory. */
INLINE bool renew_memo(struct python_stack *stack)
{
	/* The serial rises when a whole interpreter has been replaced. */
	uint64_t deaths = load_acquire(&code_death_count) + python.serial;

	if (unlikely(!stack->memo) && !(stack->memo = arena_take(sizeof(struct site_memo[1 << MEMO_BITS]))))
		return false;
	if (unlikely(stack->memo_deaths != deaths)) {
		memset(stack->memo, 0, sizeof(struct site_memo[1 << MEMO_BITS]));
		stack->memo_deaths = deaths;
	}
	return true;
}

INLINE uintptr_t code_of(uintptr_t frame)
{
	return peek(frame + python.layout.frame.code) & ~(uintptr_t)CODE_TAG_BITS;
}

static NOINLINE uint32_t fill_memo(struct python_stack *stack, struct site_memo *memo, uint64_t key,
				   uintptr_t frame, uintptr_t position)
{
	uint32_t site = code_site(frame, code_of(frame), position, &stack->bookmark);

	memo->key = 0;
	atomic_signal_fence(memory_order_release);
	memo->site = site;
	atomic_signal_fence(memory_order_release);
	memo->key = site ? key : 0;
	return site;
}

/* From 3.11 on the position points into the code object, and so is a key by itself. Before that it is an
 * offset, and the key also has the code's address, which is a multiple of 16. */
INLINE uint32_t site_of(struct python_stack *stack, struct site_memo *memos, uintptr_t frame,
			bool has_pointers)
{
	uintptr_t position =
		peek(frame + python.layout.frame.position) & (has_pointers ? UINTPTR_MAX : UINT32_MAX);
	uint64_t key = has_pointers ? position : code_of(frame) >> 4 ^ position << OFFSET_SHIFT;
	struct site_memo *memo = &memos[key * GOLDEN_RATIO >> (64 - MEMO_BITS)];

	return likely(memo->key == key && key) ? memo->site : fill_memo(stack, memo, key, frame, position);
}

/* Returns false if the chain makes no sense. */
INLINE bool read_chain(struct python_stack *stack, uintptr_t frame, uintptr_t cframe,
		       enum python_anchors anchors)
{
	const struct python_layout *layout = &python.layout;
	const bool has_cframes = anchors == ANCHORS_ONE_BY_ONE || anchors == ANCHORS_BY_CFRAME;
	struct site_memo *const memos = stack->memo;
	uintptr_t previous = has_cframes && cframe ? peek(cframe + layout->cframe.previous) : 0;
	uintptr_t outer_top =
		anchors == ANCHORS_BY_CFRAME && previous ? peek(previous + layout->cframe.top) : 0;
	uint32_t count = 0;
	uint64_t hash = 0;

	for (uint32_t left = MAX_FRAMES; frame; left--) {
		uintptr_t caller = peek(frame + layout->frame.caller), anchor = 0;

		if (unlikely(!left || (count == stack->capacity && !grow(stack))))
			return false;
		if (anchors == ANCHORS_IN_THE_CHAIN &&
		    (uint8_t)peek(frame + layout->frame.owner) >= FIRST_PLACEHOLDER_OWNER) {
			anchor = frame;
		} else {
			uint32_t site = site_of(stack, memos, frame, anchors >= ANCHORS_BY_CFRAME);

			if (unlikely(!site))
				return false;
			if (anchors != ANCHORS_IN_THE_CHAIN || likely(site != CODE_SITE_HIDDEN)) {
				stack->frames[count++] = (struct python_frame){ .site = site };
				hash = tree_hash(hash, site);
			}
		}
		if (anchors == ANCHORS_ONE_BY_ONE || (anchors == ANCHORS_BY_CFRAME && caller == outer_top)) {
			anchor = cframe;
			cframe = previous;
			previous = cframe ? peek(cframe + layout->cframe.previous) : 0;
			outer_top = anchors == ANCHORS_BY_CFRAME && previous
					    ? peek(previous + layout->cframe.top)
					    : 0;
		}
		if (anchor && count && !stack->frames[count - 1].anchor) {
			stack->frames[count - 1].anchor = anchor;
			hash = ~hash;
		}
		frame = caller;
	}
	stack->count = count;
	stack->hash = hash;
	return true;
}

struct top {
	uintptr_t frame, cframe;
};

INLINE struct top top_of(uintptr_t state, struct address_range unready)
{
	const struct python_layout *layout = &python.layout;
	uintptr_t cframe = layout->state.cframe ? peek(state + layout->state.cframe) : 0;

	if (layout->state.top)
		return (struct top){ peek(state + layout->state.top), cframe };
	if (unlikely(range_holds(&unready, cframe)))
		cframe = peek(cframe + layout->cframe.previous);
	return (struct top){ cframe ? peek(cframe + layout->cframe.top) : 0, cframe };
}

static bool read_from(struct python_stack *stack, struct top top)
{
	const enum python_anchors anchors = python.layout.anchors;

	if (!top.frame || !renew_memo(stack))
		return false;

	/* A constant argument lets the compiler make a loop for that kind of anchor alone. */
	bool is_read = anchors == ANCHORS_IN_THE_CHAIN ? read_chain(stack, top.frame, 0, ANCHORS_IN_THE_CHAIN)
		       : anchors == ANCHORS_BY_CFRAME
			       ? read_chain(stack, top.frame, top.cframe, ANCHORS_BY_CFRAME)
			       : read_chain(stack, top.frame, top.cframe, anchors);

	stack->reads++;
	stack->failures += !is_read;
	return stack->count;
}

/* Once the interpreter is being finalised, it frees the states of threads that are still running. */
INLINE bool begin_reading(struct python_stack *stack)
{
	stack->count = 0;
	store_relaxed(&stack->is_reading, true);
	atomic_signal_fence(memory_order_seq_cst);
	return !load_acquire(&python.holds) && load_acquire(&python.is_on) && !python.call.is_finalizing();
}

bool python_stack_read(struct python_stack *stack, struct address_range unready)
{
	uintptr_t state = begin_reading(stack) ? python.call.state_of_this_thread() : 0;

	return state && read_from(stack, top_of(state, unready));
}

/* A thread has a state in each interpreter that it has entered, and the newest interpreter comes first. */
bool python_stack_read_other(struct python_stack *stack, pthread_t thread)
{
	const struct python_functions *call = &python.call;
	unsigned left = MAX_STATES;

	for (uintptr_t interpreter = begin_reading(stack) ? call->first_interpreter() : 0;
	     interpreter && left; interpreter = call->next_interpreter(interpreter), left -= left > 0)
		for (uintptr_t state = call->first_state(interpreter); state && left;
		     state = call->next_state(state), left--)
			if (peek(state + python.layout.state.thread_id) == (uintptr_t)thread &&
			    read_from(stack, top_of(state, (struct address_range){ 0 })))
				return true;
	return false;
}
