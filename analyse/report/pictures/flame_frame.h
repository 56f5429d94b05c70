/* flame_frame.h - writes the frames of a flame graph as SVG, for --flame and for the navigator's page.
 * share/flame.js reads the data- attributes and the title to zoom and search. Each caller chooses its own
 * frames and colours. */
#ifndef ANALYSE_REPORT_PICTURES_FLAME_FRAME_H
#define ANALYSE_REPORT_PICTURES_FLAME_FRAME_H

#include <stdint.h>

#include "analyse/base/strings.h"
#include "analyse/model/view.h"

/* The gap before a text in pixels, and the usual limit of a data-label in characters. */
enum { FLAME_PADDING = 3, FLAME_LABEL_WIDTH = 80 };

struct flame_canvas {
	/* Writes markup as it is, and escapes any other text. */
	void (*put)(void *out, const char *text, bool is_markup);
	void *out;
	struct strings *strings;
	uint32_t top, row_height; /* in pixels */
	size_t label_width;       /* 0 for whole names */
	unsigned sign_width;      /* how many characters each frame keeps free for a sign */
	bool writes_empty_text;   /* a frame that is too narrow for its name still gets a <text> */
};

struct flame_frame {
	double x, width; /* as parts of the whole width */
	uint32_t depth;
	uint32_t rank; /* 0 to leave it out */
	const char *name;
	const char *hint;         /* what tells the name from others that look the same, or NULL */
	const char *title, *cost; /* the two lines of its tooltip */
	const char *sign;         /* stands before the name to show a change; may be "" */
	const char *fill;         /* a colour */
};

/* Returns, for free(), the hint of each function of the view. `is_drawn` is by function too. */
const char **flame_frame_hints(const struct flame_canvas *canvas, const struct view *view,
			       const bool *is_drawn);

/* The caller starts an element with class="frame" and leaves its tag open. This function writes the other
 * attributes and the content, and the caller then writes the end tag. */
void flame_frame_write(const struct flame_canvas *canvas, const struct flame_frame *frame);

#endif
