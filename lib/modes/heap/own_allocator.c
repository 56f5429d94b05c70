/* own_allocator.c - warns when the executable has its own malloc() or operator new, which no hook can see. */
#include "lib/modes/heap/heap.h"

#include "lib/loader/exports.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"

#include <string.h>

#define OPERATOR_NEW "_Znwm"

bool own_allocator_has_malloc;

static bool has_own_new;

void own_allocator_start(void)
{
	own_allocator_has_malloc = exports_are_preempted("malloc");
	has_own_new = !own_allocator_has_malloc && exports_are_preempted(OPERATOR_NEW);
	if (own_allocator_has_malloc)
		log_warning("%s has its own malloc, which ipp cannot see: the heap profile lacks what is "
			    "allocated through it. Link the allocator as a shared library, or preload it",
			    text_base_name(process.argv0));
}

static bool passes_through_new(const struct tree *tree)
{
	struct tree_cursor cursor = tree_cursor_start(tree);

	for (const struct node *node; (node = tree_cursor_next(&cursor));) {
		const char *name =
			cursor.depth && node->site < MARKER_FIRST ? sites_get(node->site)->name : NULL;

		if (name && !strcmp(name, OPERATOR_NEW))
			return true;
	}
	return false;
}

/* Most operators new in an executable, such as that of a static libstdc++, only call malloc(), and then
 * nothing is missing. So the warning is given only if no recorded stack passes through the operator. */
void own_allocator_review(void)
{
	FOR_EACH_THREAD(thread) {
		if (has_own_new && passes_through_new(&threads_recorder(thread, &heap_profiler)->walk.tree))
			has_own_new = false;
	}
	if (has_own_new && !process.forked && !process.options.sample_bytes)
		log_warning("%s has its own operator new, and no call of malloc was seen inside it: if it "
			    "gets its memory in another way, the heap profile lacks that",
			    text_base_name(process.argv0));
}
