/* landmarks.h - recognises the few native functions of the interpreter that matter to a stack. They are not
 * exported, and distributions strip their names, so they are found by the unwind tables and the code.
 * Signal-safe. */
#ifndef LIB_PYTHON_LANDMARKS_H
#define LIB_PYTHON_LANDMARKS_H

#include "lib/loader/objects.h"

struct landmarks {
	struct address_range code; /* all of the interpreter's object */
	/* _PyEval_EvalFrameDefault(), and the cold part that a compiler may split off. */
	struct address_range eval[2];
	/* The function that PyGC_Collect() calls and, if that is a mere wrapper, the one that it wraps. */
	struct address_range collector[2];
	uint32_t collector_site, gil_site; /* the frames that stand for them, or 0 */
};

/* Those of the interpreter that is on. A range that has not been found is empty. */
const struct landmarks *landmarks_get(void);

INLINE bool landmark_holds(const struct address_range ranges[2], uintptr_t address)
{
	return range_holds(&ranges[0], address) || range_holds(&ranges[1], address);
}

#endif
