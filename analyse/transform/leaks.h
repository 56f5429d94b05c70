/* leaks.h - tells the blocks that a program failed to free from those that its runtimes keep on purpose, and
 * from those that the user has suppressed. */
#ifndef ANALYSE_TRANSFORM_LEAKS_H
#define ANALYSE_TRANSFORM_LEAKS_H

#include "analyse/model/view.h"
#include "analyse/read/suppressions.h"
#include "analyse/transform/keys.h"

enum verdict { VERDICT_LEAK, VERDICT_RUNTIME, VERDICT_SUPPRESSED, VERDICTS };

/* Returns, for free(), the verdict on the blocks of each node. The view's functions must have their names. */
enum verdict *leaks_judge(const struct view *view, const struct suppressions *suppressions);

/* These are the steps of leaks_judge(), for a caller that has no view. The verdict on a node follows from
 * that on its parent and from the owner of its function. That on the root is VERDICT_LEAK. */
enum owner { OWNER_PROGRAM, OWNER_RUNTIME, OWNER_CACHE, OWNER_SUPPRESSED };
enum owner leaks_owner(const struct function *function, const struct suppressions *suppressions);
enum verdict leaks_verdict(enum verdict above, enum owner owner);

/* Leaves only the leaks in the view, on both sides. With `with_runtimes`, the runtimes' blocks are leaks too.
 * Unless it is NULL, `removed` gets the growth of the stacks that were taken out, by verdict. */
void leaks_keep(struct view *view, const struct suppressions *suppressions, bool with_runtimes,
		struct cost removed[VERDICTS]);

/* Joins and renames the functions of a view by line, as the keys ask. The view must have been made with those
 * of the keys that are labels. This comes after leaks_keep(), which needs each frame's function and object.
 */
void leaks_regroup(struct view *view, const struct keys *keys);

/* Whether the binary is the dynamic loader, or part of the C, C++, Fortran or OpenMP runtime. */
bool leaks_is_runtime_file(const char *path);

#endif
