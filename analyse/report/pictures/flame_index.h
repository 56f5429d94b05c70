/* flame_index.h - what the search in a stand-alone flame graph needs besides the picture: the frames that are
 * too narrow to draw, and whole names. share/flame.js reads it. */
#ifndef ANALYSE_REPORT_PICTURES_FLAME_INDEX_H
#define ANALYSE_REPORT_PICTURES_FLAME_INDEX_H

#include <stdio.h>

#include "analyse/report/pictures/flame_frame.h"

struct flame_index {
	const struct view *view;
	const double *widths;      /* by node */
	double limit;              /* a node is drawn if it is wider than this */
	uint32_t *numbers;         /* by function, its place in `names` counted from 1, or else 0 */
	ARRAY(const char *) names; /* printable */
	bool is_omitted;           /* the index would be too large, so nothing of it is written */
};

/* A name of up to `title_width` bytes is whole in its frame's title; 0 means that all are. The widths must
 * outlive the index. */
void flame_index_init(struct flame_index *index, const struct view *view, const double *widths, double limit,
		      size_t title_width);
void flame_index_free(struct flame_index *index);

/* Writes attributes into the open tag of a drawn node: data-name is the number of its name, if that is in the
 * list, and data-hidden has the undrawn frames that hang from it, in pre-order, each as "depth,name,width".
 */
void flame_index_write_node(const struct flame_index *index, uint32_t node, FILE *out);

/* Writes the list of names, one on each line, as an element whose data-width is the width of the root. */
void flame_index_write_names(const struct flame_index *index, const struct flame_canvas *canvas);

#endif
