/* graphviz.h - has a call graph laid out by Graphviz, for --graph and for the navigator's page. */
#ifndef ANALYSE_REPORT_PICTURES_GRAPHVIZ_H
#define ANALYSE_REPORT_PICTURES_GRAPHVIZ_H

#include <stdio.h>

#include "analyse/transform/prune.h"

/* Writes a graph in the DOT language. */
typedef void graphviz_dot_fn(const void *context, FILE *dot);

/* Runs dot -T `type` on the graph, and copies its output to `out` only if it succeeds. After a failure errno
 * is ENOENT if Graphviz is not installed. */
int graphviz_draw(const char *type, graphviz_dot_fn *put_dot, const void *context, FILE *out,
		  struct error *err);

/* Counts the arrows before this one that leave the same box. Graphviz puts all callees of a box in one wide
 * row, unless their arrows have different values of minlen. */
unsigned graphviz_earlier_siblings(const struct arrow *arrows, const struct arrow *arrow);

#endif
