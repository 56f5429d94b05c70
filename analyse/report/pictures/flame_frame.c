#include "analyse/report/pictures/flame_frame.h"

#include <stdarg.h>
#include <stdio.h>

#include "analyse/base/names.h"

/* These are in pixels. Until its script runs, the picture is laid out for PAGE_WIDTH. */
enum { PAGE_WIDTH = 1200, CHARACTER_WIDTH = 7, TEXT_RISE = 5 };
enum { LEAST_CHARACTERS = 5 };

/* Writes the markup of the format, whose arguments are numbers, and then the text. */
static void __attribute__((format(printf, 3, 4)))
put(const struct flame_canvas *canvas, const char *text, const char *format, ...)
{
	char markup[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(markup, sizeof(markup), format, arguments);
	va_end(arguments);
	canvas->put(canvas->out, markup, true);
	canvas->put(canvas->out, text, false);
}

void flame_frame_write(const struct flame_canvas *canvas, const struct flame_frame *frame)
{
	double room = (frame->width * PAGE_WIDTH - 2 * FLAME_PADDING) / CHARACTER_WIDTH - canvas->sign_width;
	uint32_t y = canvas->top + frame->depth * canvas->row_height;
	bool has_text = room >= LEAST_CHARACTERS;

	put(canvas, "", " data-x=\"%.8f\" data-w=\"%.8f\" data-depth=\"%u\"", frame->x, frame->width,
	    frame->depth);
	if (frame->rank)
		put(canvas, "", " data-rank=\"%u\"", frame->rank);
	put(canvas, name_shorten(frame->name, canvas->label_width, canvas->strings), " data-label=\"");
	if (*frame->sign)
		put(canvas, frame->sign, "\" data-sign=\"");
	put(canvas, frame->title, "\"><title>");
	put(canvas, frame->cost, "\n");
	put(canvas, frame->fill, "</title><rect x=\"%.3f%%\" y=\"%u\" width=\"%.3f%%\" height=\"%u\" fill=\"",
	    100 * frame->x, y, 100 * frame->width, canvas->row_height - 1);
	canvas->put(canvas->out, "\"/>", true);
	if (!has_text && !canvas->writes_empty_text)
		return;
	put(canvas, frame->sign, "<text x=\"%.3f%%\" dx=\"%d\" y=\"%u\">", 100 * frame->x, FLAME_PADDING,
	    y + canvas->row_height - TEXT_RISE);
	if (has_text)
		canvas->put(canvas->out, name_shorten(frame->name, (size_t)room, canvas->strings), false);
	canvas->put(canvas->out, "</text>", true);
}
