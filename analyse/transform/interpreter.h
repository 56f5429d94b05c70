/* interpreter.h - hides the frames of Python's interpreter, in the stacks that have Python's own. The cost of
 * a hidden frame goes to the function of Python's that it works for. */
#ifndef ANALYSE_TRANSFORM_INTERPRETER_H
#define ANALYSE_TRANSFORM_INTERPRETER_H

#include "analyse/model/profile.h"
#include "analyse/read/suppressions.h"

enum { INTERPRETER_PATTERNS = 3 };

/* The interpreter's functions that are to stay. It starts as zeros, which keeps none. */
struct interpreter_kept {
	bool keeps_all;
	const char *patterns[INTERPRETER_PATTERNS]; /* for their names or their binary's; NULL for none */
	const struct suppressions *suppressions;    /* likewise */
};

bool interpreter_has_python(const struct profile *profile);

/* Makes `part`, as selection_apply() does; call profile_free() on it even after a failure. The ranks' flat
 * profiles are those with all frames hidden, so the part has them only if none is kept. Unless `nodes` is
 * NULL, *nodes gets, for free(), the part's node for each of the whole's that has a place. */
int interpreter_hide(struct profile *part, const struct profile *whole, const struct interpreter_kept *kept,
		     uint32_t **nodes, struct error *err);

#endif
