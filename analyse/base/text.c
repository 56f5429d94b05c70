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

void text_put_line(const char *prefix, const char *text, FILE *out)
{
	fputs(prefix, out);
	text_put(text, out);
	fputc('\n', out);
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

/* Returns a copy, for free(), in which each byte is spelled \xNN unless it is part of a UTF-8 character. With
 * `only_printable`, that character must be printable too. */
static char *escape(const char *text, bool only_printable)
{
	char *copy = allocate(strlen(text) + 1, strlen("\\xNN")), *end = copy;

	while (*text) {
		uint32_t character;
		size_t length = text_decode(text, &character);
		bool is_printable = !text_is_control(character) && (character < 0x80 || character > 0x9f) &&
				    character != 0xfffe && character != 0xffff;

		if (length && (is_printable || !only_printable)) {
			end = mempcpy(end, text, length);
			text += length;
		} else {
			end += sprintf(end, "\\x%02x", (unsigned char)*text++);
		}
	}
	return copy;
}

/* Returns NULL if the text is valid UTF-8, and otherwise an escaped copy, for free(). */
static char *repair(const char *text)
{
	uint32_t character;

	for (size_t at = 0, length; text[at]; at += length)
		if (!(length = text_decode(text + at, &character)))
			return escape(text, false);
	return NULL;
}

const char *text_valid(const char *text, struct strings *strings)
{
	char *repaired = text ? repair(text) : NULL;

	text = repaired ? strings_intern(strings, repaired) : text;
	free(repaired);
	return text;
}

char *text_printable(const char *text)
{
	return escape(text, true);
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
	char *repaired = repair(text);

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

void text_put_json_list(const char *const *texts, uint32_t count, FILE *out)
{
	fputc('[', out);
	for (uint32_t i = 0; i < count; i++) {
		fputs(i ? ",\n" : "\n", out);
		text_put_json(texts[i], out);
	}
	fputc(']', out);
}
