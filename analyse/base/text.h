/* text.h - spells numbers, and names that may hold any bytes, for people and for other programs. */
#ifndef ANALYSE_BASE_TEXT_H
#define ANALYSE_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "analyse/base/strings.h"
#include "lib/common/number_text.h"

/* Rounds the number to so many decimals, and spells it with a separator of thousands and a suffix, which may
 * be 0 and NULL. A long double keeps every 64-bit count exact. */
struct number_text text_number(long double number, unsigned decimals, char separator, const char *suffix);

/* A count as ipp-analyse shows it: 1234567 gives 1'234'567. */
struct number_text text_thousands(int64_t number);

/* Writes text so that it stays on its line and cannot steer a terminal: control bytes become \xNN. */
void text_put(const char *text, FILE *out);

/* Writes the prefix as it is, the text as text_put() does, and a newline. */
void text_put_line(const char *prefix, const char *text, FILE *out);

/* Writes a JSON string, with its quotes. */
void text_put_json(const char *text, FILE *out);

/* Writes a JSON array of strings, with each on a line of its own. */
void text_put_json_list(const char *const *texts, uint32_t count, FILE *out);

/* Reads one UTF-8 character and returns its length in bytes, or 0 if the bytes are not one. */
size_t text_decode(const char *text, uint32_t *character);

/* For formats that must be Unicode. Returns the text itself if it is NULL or valid UTF-8, and otherwise an
 * interned copy with each stray byte spelled \xNN. */
const char *text_valid(const char *text, struct strings *strings);

/* Returns a copy, for free(), that is safe on a terminal and in XML: every byte of a control character, of a
 * noncharacter, or of no character is spelled \xNN. */
char *text_printable(const char *text);

/* Return how many characters valid UTF-8 has, and how many bytes its first `characters` take. */
size_t text_width(const char *text);
size_t text_prefix(const char *text, size_t characters);

static inline bool text_is_control(uint32_t character)
{
	return character < ' ' || character == 0x7f;
}

#endif
