/* screen.h - fits a report's lines to the terminal's width, and colours them. */
#ifndef ANALYSE_REPORT_TERMINAL_SCREEN_H
#define ANALYSE_REPORT_TERMINAL_SCREEN_H

#include "analyse/report/style.h"

/* The values are those of the terminal's SGR escape sequence. */
enum colour { COLOUR_PLAIN = 0, COLOUR_BOLD = 1, COLOUR_DIM = 2, COLOUR_RED = 31, COLOUR_BLUE = 94 };

struct screen {
	FILE *out;
	size_t width; /* $COLUMNS, the terminal's, or else 120 */
	bool has_colour;
};

struct screen screen_of(FILE *out);
void screen_colour(const struct screen *screen, enum colour colour);

/* Prints in one colour, and returns to the plain one. */
#define screen_print(screen, colour, ...)                                    \
	(screen_colour(screen, colour), fprintf((screen)->out, __VA_ARGS__), \
	 screen_colour(screen, COLOUR_PLAIN))

/* Returns what is left of a line after `used` characters, but at least enough for a name. */
size_t screen_room(const struct screen *screen, size_t used);

/* Ends a line with a name, shortened to fit. `used` is what fprintf() returned for the start of the line. */
void screen_end_line(const struct screen *screen, int used, const struct report *report, const char *name);

/* Returns red for growth, blue for a fall and dim for noise; plain if the view has no baseline. */
enum colour screen_change_colour(const struct view *view, const struct cost sides[SIDES]);

#endif
