/* leaks.h - tells the blocks that a program failed to free from those that its runtimes keep on purpose, and
 * from those that the user has suppressed. */
#ifndef ANALYSE_TRANSFORM_LEAKS_H
#define ANALYSE_TRANSFORM_LEAKS_H

#include "analyse/model/view.h"
#include "analyse/read/suppressions.h"

enum verdict { VERDICT_LEAK, VERDICT_RUNTIME, VERDICT_SUPPRESSED, VERDICTS };

/* Returns, for free(), the verdict on the blocks of each node. The view's functions must have their names. */
enum verdict *leaks_judge(const struct view *view, const struct suppressions *suppressions);

#endif
