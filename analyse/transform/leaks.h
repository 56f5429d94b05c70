/* leaks.h - tells what a program failed to free from what its runtimes keep, or its user has excused. */
#ifndef ANALYSE_TRANSFORM_LEAKS_H
#define ANALYSE_TRANSFORM_LEAKS_H

#include "analyse/model/view.h"
#include "analyse/read/suppressions.h"

enum verdict { VERDICT_LEAK, VERDICT_RUNTIME, VERDICT_SUPPRESSED, VERDICTS };

/* Returns, for free(), the verdict on what each node of a named view holds. */
enum verdict *leaks_judge(const struct view *view, const struct suppressions *suppressions);

#endif
