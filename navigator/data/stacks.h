/* stacks.h - the recorded call trees of a run and its baseline, without their values. The two trees share one
 * list of functions. They are read once, and serve every slice. */
#ifndef NAVIGATOR_DATA_STACKS_H
#define NAVIGATOR_DATA_STACKS_H

#include "analyse/model/view.h"
#include "navigator/data/run.h"

/* A source line of a function, or a place in the code that is inlined at such a line; see model/inlined.h. */
struct code_line {
	const char *path;
	uint32_t function, number;
	/* For a place, the function that was inlined, and the index of the line that holds it; otherwise 0.
	 */
	uint32_t inlined_function, holder;
	/* The members above are the key. */
	int64_t source_id; /* in the run's database; 0 if only the baseline has the line */
};

/* Inlined code counts for the function that holds it, at the line of the outermost inlined call. */
struct stack_frame {
	uint32_t function;
	uint32_t line, inlined_place; /* indices of lines, or NO_INDEX */
};

struct stack_node {
	uint32_t parent;
	uint32_t frame : 31;
	bool continues_parent : 1; /* it is a part that the compiler split off its caller */
};

struct stacks {
	struct strings *strings;
	ARRAY(struct function) functions; /* the run's by id less 1, then those that only the baseline has */
	TABLE(struct code_line) lines;
	/* These two are indexed by their ids in the database. Node 0 is the root, and the rest are in
	 * pre-order. */
	ARRAY(struct stack_frame) frames[SIDES];
	ARRAY(struct stack_node) nodes[SIDES];
};

/* Fills the stacks from each run that has a tree, and leaves them zeroed if it fails. */
int stacks_read(struct stacks *stacks, const struct run runs[SIDES], struct error *err);
void stacks_free(struct stacks *stacks);

static inline const struct stack_frame *stacks_frame(const struct stacks *stacks, enum side side,
						     uint32_t node)
{
	return &stacks->frames[side].items[stacks->nodes[side].items[node].frame];
}

/* Reads the column `role` of ipp_functions. */
enum role stacks_parse_role(const char *text);

#endif
