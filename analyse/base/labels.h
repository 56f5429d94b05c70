/* labels.h - keeps the names of different functions apart where they are shown together, although they are
 * equal, or become equal when they are shortened. */
#ifndef ANALYSE_BASE_LABELS_H
#define ANALYSE_BASE_LABELS_H

#include <stdint.h>

#include "analyse/base/strings.h"

struct name_label {
	const char *name;
	const char *file; /* of its binary; NULL where equal names are the same function */
	const char *text; /* what is shown of the name */
	const char *hint; /* what is shown after that, or NULL */
};

/* Adds to the hints until no two functions have the same text and hint. A hint has the words at which the
 * names part, or else the base name of the file, or else a number such as #2. It is printable and interned,
 * and has at most `hint_width` characters unless it is a number. Returns whether any hint has changed. */
bool labels_tell_apart(struct name_label *labels, uint32_t count, size_t hint_width, struct strings *strings);

/* Sets each text to the name as name_shorten() gives it, followed by its hint in square brackets if it needs
 * one. Only the names and the files must be set. */
void labels_shorten(struct name_label *labels, uint32_t count, size_t width, struct strings *strings);

/* Returns the text that a label which labels_shorten() has set would have at another width. */
const char *labels_fit(const struct name_label *label, size_t width, struct strings *strings);

#endif
