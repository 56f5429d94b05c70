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

/* As style_labels(), for the rows of a list. Scripts look for whole names there, so the first row that has
 * room for its whole name shows it without a hint. Python's <module> says nothing without its file, and keeps
 * it. */
void screen_labels(const struct report *report, struct name_label *labels, uint32_t count, size_t room);

struct listed_function {
	const struct function *function;
};

/* The functions that one list shows, of which no two may look the same. It starts as all zeroes, and gets all
 * of its functions before the first is shown. */
struct screen_names {
	TABLE(struct listed_function) functions;
	struct name_label *labels; /* by function, once one has been shown */
	size_t room;               /* for which the labels were made */
};

void screen_names_add(struct screen_names *names, const struct function *function);
void screen_names_free(struct screen_names *names);

/* Returns the name of one of those functions, shortened to `room` and with its hint if it needs one. */
const char *screen_name(const struct report *report, struct screen_names *names,
			const struct function *function, size_t room);

/* As screen_end_line(), with screen_name(). */
void screen_end_function(const struct screen *screen, int used, const struct report *report,
			 struct screen_names *names, const struct function *function);

/* Returns red for growth, blue for a fall and dim for noise; plain if the view has no baseline. */
enum colour screen_change_colour(const struct view *view, const struct cost sides[SIDES]);

#endif
