/* stack_text.h - writes one whole stack as a debugger does, or as a cell of a table. */
#ifndef ANALYSE_REPORT_TERMINAL_STACK_TEXT_H
#define ANALYSE_REPORT_TERMINAL_STACK_TEXT_H

#include "analyse/report/csv.h"

/* Ends a stack early, after the frame of this node, with a text that stands for the rest. Node 0 cuts
 * nothing. */
struct stack_cut {
	uint32_t node;
	const char *rest;
};

/* Writes a line for each frame, the innermost first. `with_places` adds each frame's line or object. The cut
 * may be NULL. */
void stack_text_put(const struct view *view, uint32_t node, const struct stack_cut *cut, bool with_root,
		    bool with_places, FILE *out);

/* Writes the column `stack`, which has the same frames with " <- " between them. */
void stack_text_put_csv(struct csv *csv, const struct view *view, uint32_t node, const struct stack_cut *cut,
			bool with_places);

/* Writes a column for each key of --by, or else the column `function`. The values are those of the node's
 * frame, and the labels those of the stack's outermost node. */
void stack_text_put_keys(struct csv *csv, const struct report *report, uint32_t node, uint32_t outermost);

/* Returns, for free(), the outermost node of each node's stack. */
uint32_t *stack_text_outermost_nodes(const struct view *view);

#endif
