#include "analyse/report/pictures/flame_frame.h"

#include <stdarg.h>
#include <stdio.h>

#include "analyse/base/labels.h"
#include "analyse/base/names.h"
#include "analyse/base/text.h"

/* These are in pixels. Until its script runs, the picture is laid out for PAGE_WIDTH. */
enum { PAGE_WIDTH = 1200, CHARACTER_WIDTH = 7, TEXT_RISE = 5 };
enum { LEAST_CHARACTERS = 5, HINT_WIDTH = 30 };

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

const char **flame_frame_hints(const struct flame_canvas *canvas, const struct view *view,
			       const bool *is_drawn)
{
	struct name_label *labels = allocate(view->functions.count, sizeof(*labels));
	const char **hints = allocate(view->functions.count, sizeof(*hints));
	uint32_t count = 0;

	for (uint32_t i = 0; i < view->functions.count; i++) {
		const struct function *function = &view->functions.items[i];

		if (is_drawn[i])
			labels[count++] =
				(struct name_label){ function->name, function->file,
						     .text = name_shorten(function->name, canvas->label_width,
									  canvas->strings) };
	}
	labels_tell_apart(labels, count, HINT_WIDTH, canvas->strings);
	for (uint32_t i = view->functions.count; i--;)
		if (is_drawn[i])
			hints[i] = labels[--count].hint;
	free(labels);
	return hints;
}

/* A hint is left out if it would take more than half of the room, as it is in share/flame.js. */
static const char *fitted_text(const struct flame_canvas *canvas, const struct flame_frame *frame,
			       size_t room)
{
	const char *hint = frame->hint ? strings_format(canvas->strings, " [%s]", frame->hint) : "";

	if (!*hint || 2 * text_width(hint) > room)
		return name_shorten(frame->name, room, canvas->strings);
	return strings_format(canvas->strings, "%s%s",
			      name_shorten(frame->name, room - text_width(hint), canvas->strings), hint);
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
	if (frame->hint)
		put(canvas, frame->hint, "\" data-hint=\"");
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
		canvas->put(canvas->out, fitted_text(canvas, frame, (size_t)room), false);
	canvas->put(canvas->out, "</text>", true);
}
