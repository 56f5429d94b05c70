/* infer_fp.c - guesses the frame pointer of a blocked thread, of which /proc gives only pc and sp.
 *
 * A frame pointer points at the caller's saved fp, and the word above that is a return address. The unused
 * parts of a frame may still hold such pairs from earlier calls, so the search begins above the room that the
 * function's prologue has made. In a frame of fixed size the pair is right there. If the frame was aligned or
 * has grown since, the search goes on upwards for the return address of a call to this very function, and
 * failing that takes the first call through a pointer. */
#include "lib/unwind/step.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/sys.h"
#include "lib/loader/objects.h"

enum {
	WORD = sizeof(uintptr_t),
	FRAME_ALIGNMENT = 2 * WORD,
	SEARCH_BYTES = 1 << 20,
	UNBOUNDED_SEARCH_BYTES = 16 << 10
};

/* The room that the function's saved registers take. Compilers push them right below fp. */
static uintptr_t saved_bytes(const struct rule *rule)
{
	uintptr_t bytes = 0;

	for (unsigned i = 0; i < RULE_PRESERVED; i++)
		if (i != rule_index(ARCH_FP) && rule->preserved[i].kind == EXPR_LOAD)
			bytes += WORD;
	return bytes;
}

/* Whether the word above `fp` is a return address; if so, *callee is as in arch_follows_call(). */
static bool is_frame(uintptr_t fp, uintptr_t *callee)
{
	uintptr_t pc = arch_plain_address(((const uintptr_t *)fp)[1]);
	bool no_memory;

	return objects_cover(pc) && arch_follows_call(pc, callee) && sites_learn(pc, &no_memory);
}

uintptr_t infer_fp(const struct fresh_frame *frame, uintptr_t limit)
{
	uint32_t site = site_id(frame->entry);
	uintptr_t function = frame->at.pc - 1 - sites_get(site)->function_offset;
	uintptr_t least = arch_least_frame(function, frame->at.pc, saved_bytes(sites_rule(site)));
	uintptr_t first = (frame->at.sp + least) & -(uintptr_t)FRAME_ALIGNMENT, by_pointer = 0, callee;
	bool is_bounded = limit > frame->at.sp; /* a coroutine's stack has no known end */
	uintptr_t end = first + (is_bounded ? SEARCH_BYTES : UNBOUNDED_SEARCH_BYTES);

	for (uintptr_t fp = first; fp < end; fp += FRAME_ALIGNMENT) {
		if (is_bounded ? fp + FRAME_ALIGNMENT > limit : !sys_readable(fp))
			break;
		if (!is_frame(fp, &callee))
			continue;
		/* In a frame of fixed size a call to any function will do, as that function may have made a
		 * tail call to this one. */
		if (callee == function || (fp == first && !arch_frame_varies(function, frame->at.pc)))
			return fp;
		if (!callee && !by_pointer)
			by_pointer = fp;
	}
	return by_pointer;
}
