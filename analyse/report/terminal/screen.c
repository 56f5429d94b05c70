#include "analyse/report/terminal/screen.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 120, LEAST_NAME_WIDTH = 20 };

struct screen screen_of(FILE *out)
{
	const char *columns = getenv("COLUMNS"), *no_colour = getenv("NO_COLOR");
	long asked = columns ? strtol(columns, NULL, 10) : 0;
	struct screen screen = { out, DEFAULT_WIDTH, false };
	struct winsize size;

	if (asked > 0)
		screen.width = (size_t)asked;
	else if (ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col)
		screen.width = size.ws_col;
	screen.has_colour =
		isatty(fileno(out)) && !(no_colour && *no_colour) && string_compare(getenv("TERM"), "dumb");
	return screen;
}

void screen_colour(const struct screen *screen, enum colour colour)
{
	if (screen->has_colour)
		fprintf(screen->out, "\033[%dm", (int)colour);
}

size_t screen_room(const struct screen *screen, size_t used)
{
	return screen->width > used + LEAST_NAME_WIDTH ? screen->width - used : LEAST_NAME_WIDTH;
}

void screen_end_line(const struct screen *screen, int used, const struct report *report, const char *name)
{
	fprintf(screen->out, "%s\n",
		style_name(report, name, screen_room(screen, used > 0 ? (size_t)used : 0)));
}

void screen_labels(const struct report *report, struct name_label *labels, uint32_t count, size_t room)
{
	TABLE(const char *) taken = { 0 };

	style_labels(report, labels, count, room);
	for (uint32_t i = 0; i < count; i++)
		table_intern(&taken, &labels[i].text, sizeof(labels[i].text));
	for (struct name_label *label = labels; label < labels + count; label++) {
		const bool may_drop_hint = label->hint && strcmp(label->name, "<module>") != 0;
		const char *whole = may_drop_hint ? style_name(report, label->name, 0) : NULL;
		uint32_t known = taken.count;

		if (whole && whole == style_name(report, label->name, room) &&
		    table_intern(&taken, &whole, sizeof(whole)) == known) {
			label->text = whole;
			label->hint = NULL;
		}
	}
	table_free(&taken);
}

static uint32_t index_of(struct screen_names *names, const struct function *function)
{
	const struct listed_function listed = { function };

	return table_intern(&names->functions, &listed, sizeof(listed));
}

void screen_names_add(struct screen_names *names, const struct function *function)
{
	index_of(names, function);
}

void screen_names_free(struct screen_names *names)
{
	table_free(&names->functions);
	free(names->labels);
}

const char *screen_name(const struct report *report, struct screen_names *names,
			const struct function *function, size_t room)
{
	if (!names->labels) {
		names->labels = allocate(names->functions.count, sizeof(*names->labels));
		names->room = room;
		for (uint32_t i = 0; i < names->functions.count; i++)
			names->labels[i] =
				(struct name_label){ names->functions.items[i].function->name,
						     .file = names->functions.items[i].function->file };
		screen_labels(report, names->labels, names->functions.count, room);
	}
	const struct name_label *label = &names->labels[index_of(names, function)];
	return room == names->room
		       ? label->text
		       : labels_fit(label, report->options->full_names ? 0 : room, report->profile->strings);
}

void screen_end_function(const struct screen *screen, int used, const struct report *report,
			 struct screen_names *names, const struct function *function)
{
	fprintf(screen->out, "%s\n",
		screen_name(report, names, function, screen_room(screen, used > 0 ? (size_t)used : 0)));
}

enum colour screen_change_colour(const struct view *view, const struct cost sides[SIDES])
{
	static const enum colour colours[] = {
		[CHANGE_NOISE] = COLOUR_DIM, [CHANGE_UP] = COLOUR_RED, [CHANGE_DOWN] = COLOUR_BLUE
	};

	return view->has_baseline ? colours[noise_judge(view, sides)] : COLOUR_PLAIN;
}
