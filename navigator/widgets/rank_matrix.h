/* rank_matrix.h - the heat map of what MPI ranks have sent to one another. */
#ifndef NAVIGATOR_WIDGETS_RANK_MATRIX_H
#define NAVIGATOR_WIDGETS_RANK_MATRIX_H

#include "analyse/model/rank_pairs.h"
#include "navigator/widgets/page.h"

/* The square that is drawn. The parameter `zoom` spells it FROM-TO-SPAN. */
struct matrix_window {
	int64_t from, to; /* the first sender and the first receiver, which are multiples of the span */
	int64_t span;     /* a power of two */
};

struct rank_matrix {
	struct rank_pairs pairs; /* those in the window */
	int64_t ranks;           /* of the job */
	struct matrix_window window;
	bool by_messages; /* the colours show messages, and not bytes */
};

static inline bool matrix_window_has(const struct matrix_window *window, const struct rank_pair *pair)
{
	return (pair->from & -window->span) == window->from && (pair->to & -window->span) == window->to;
}

/* Writes the picture and its legend. There must be a pair. */
void rank_matrix_write(const struct page *page, const struct rank_matrix *matrix);

#endif
