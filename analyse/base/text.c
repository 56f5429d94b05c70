#include "analyse/base/text.h"

#include <math.h>
#include <string.h>

#include "analyse/base/array.h"

struct number_text text_number(long double number, unsigned decimals, char separator, const char *suffix)
{
	struct number_look look = { number < 0 ? "-" : NULL, separator, suffix };
	char digits[40];

	if (!decimals &&
	    fabsl(number) < 1e18L) /* most cells are whole numbers, and snprintf() is far slower */
		return number_text_fixed((uint64_t)llroundl(fabsl(number)), 0, look);
	bool fits =
		snprintf(digits, sizeof(digits), "%.*Lf", (int)decimals, fabsl(number)) < (int)sizeof(digits);
	return number_text_from_digits(fits ? digits : "inf", look);
}

struct number_text text_thousands(int64_t number)
{
	return text_number((long double)number, 0, '\'', NULL);
}

void text_put(const char *text, FILE *out)
{
	for (;;) {
		size_t plain = 0;

		while (!text_is_control((unsigned char)text[plain]))
			plain++;
		fwrite(text, 1, plain, out);
		if (!text[plain])
			return;
		fprintf(out, "\\x%02x", (unsigned)text[plain]);
		text += plain + 1;
	}
}

size_t text_decode(const char *text, uint32_t *character)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;

	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	uint32_t code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	*character = code;
	return length;
}

char *text_repair(const char *text)
{
	const char *at = text;
	uint32_t character;
	size_t length;

	while (*at && (length = text_decode(at, &character)))
		at += length;
	if (!*at)
		return NULL;

	char *copy = allocate(strlen(text) + 1, strlen("\\xNN")), *end = copy;
	for (at = text; *at; at += length ? length : 1) {
		length = text_decode(at, &character);
		end = length ? mempcpy(end, at, length) : end + sprintf(end, "\\x%02x", character);
	}
	return copy;
}

char *text_printable(const char *text)
{
	char *copy = allocate(strlen(text) + 1, strlen("\\xNN")), *end = copy;

	while (*text) {
		uint32_t character;
		size_t length = text_decode(text, &character);

		if (length && !text_is_control(character) && (character < 0x80 || character > 0x9f) &&
		    character != 0xfffe && character != 0xffff) {
			end = mempcpy(end, text, length);
			text += length;
		} else {
			end += sprintf(end, "\\x%02x", (unsigned char)*text++);
		}
	}
	return copy;
}

size_t text_width(const char *text)
{
	size_t characters = 0;

	for (; *text; text++)
		characters += (*text & 0xc0) != 0x80;
	return characters;
}

size_t text_prefix(const char *text, size_t characters)
{
	size_t length = 0;

	while (text[length] && ((text[length] & 0xc0) == 0x80 || characters--))
		length++;
	return length;
}

void text_put_json(const char *text, FILE *out)
{
	char *repaired = text_repair(text);

	fputc('"', out);
	for (const char *at = repaired ?: text; *at; at++) {
		if (text_is_control((unsigned char)*at))
			fprintf(out, "\\u%04x", (unsigned)*at);
		else if (*at == '"' || *at == '\\')
			fprintf(out, "\\%c", *at);
		else
			fputc(*at, out);
	}
	fputc('"', out);
	free(repaired);
}
