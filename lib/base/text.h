/* text.h - builds a string in the caller's buffer, without the locale or malloc. Signal-safe. */
#ifndef LIB_BASE_TEXT_H
#define LIB_BASE_TEXT_H

#include "lib/base/base.h"

#include <stdarg.h>

/* `data` is always terminated. What does not fit is dropped, and `cut` is set. */
struct text {
	char *data;
	size_t size, length;
	bool cut;
};

struct text text_start(char *buffer, size_t size);
#define TEXT_IN(array) text_start(array, sizeof(array))

void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);

/* These append to `text`. They know %s, %.*s and %%, and %d, %u and %x with an optional zero-padded width and
 * `l`. */
void text_format(struct text *text, const char *format, ...) PRINTF(2);
void text_vformat(struct text *text, const char *format, va_list args);

/* Adds one word, quoted if a shell would need that. */
void text_add_word(struct text *text, const char *word);

/* The first few of some names, for a message. It starts as zeros. */
struct text_list {
	char text[320];
	size_t length;
	unsigned count;
};

/* Adds `item` after a comma, unless the list has it already. A long list ends in "and more". */
void text_list_add(struct text_list *list, const char *item);

const char *text_base_name(const char *path);
bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);

#endif
