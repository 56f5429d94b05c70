#include "analyse/report/terminal/screen.h"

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

enum colour screen_change_colour(const struct view *view, const struct cost sides[SIDES])
{
	static const enum colour colours[] = {
		[CHANGE_NOISE] = COLOUR_DIM, [CHANGE_UP] = COLOUR_RED, [CHANGE_DOWN] = COLOUR_BLUE
	};

	return view->has_baseline ? colours[noise_judge(view, sides)] : COLOUR_PLAIN;
}
