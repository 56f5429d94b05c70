/* infer_fp.c - fp points at the caller's fp, with the return address above it. A frame's unused parts may
 * still hold such pairs from earlier calls, so the search begins above the room that the prologue has made.
 * Only a frame that was aligned or has grown since needs a search at all: for a call of this very function,
 * or failing that for the first call through a pointer. */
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

/* Compilers push the registers that they save right below fp. */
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
	bool is_bounded = limit > frame->at.sp; /* a coroutine's stack is not */
	uintptr_t end = first + (is_bounded ? SEARCH_BYTES : UNBOUNDED_SEARCH_BYTES);

	for (uintptr_t fp = first; fp < end; fp += FRAME_ALIGNMENT) {
		if (is_bounded ? fp + FRAME_ALIGNMENT > limit : !sys_readable(fp))
			break;
		if (!is_frame(fp, &callee))
			continue;
		/* In a frame of fixed size any call will do: its callee may have jumped here. */
		if (callee == function || (fp == first && !arch_frame_varies(function, frame->at.pc)))
			return fp;
		if (!callee && !by_pointer)
			by_pointer = fp;
	}
	return by_pointer;
}
