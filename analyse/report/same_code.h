/* same_code.h - the notes on functions whose identical code a compiler or linker has folded into one copy. A
 * large C++ program has thousands of those, so a report has notes only for the ones that it shows. Add them
 * before the notes are written. */
#ifndef ANALYSE_REPORT_SAME_CODE_H
#define ANALYSE_REPORT_SAME_CODE_H

#include "analyse/model/graph.h"
#include "analyse/report/report.h"

enum { SAME_CODE_FIRST_ROWS = 20 };

/* Adds the function's note, if it shares its code or is a Fortran program with a name of its own. */
void same_code_note(const struct report *report, const struct function *function);

/* Likewise for a row of a list, counted from 0. After the first rows, only a large row gets a note. */
void same_code_note_row(const struct report *report, const struct graph *graph, uint32_t function,
			uint32_t position);

/* Likewise for each function in the stack of a node of the report's view. */
void same_code_note_stack(const struct report *report, uint32_t node);

/* For a report that shows every function: adds the notes of the large ones that share their code. With
 * `every_counter`, that is those which are large in any counter of the profile. */
int same_code_note_large(const struct report *report, bool every_counter, struct error *err);

#endif
