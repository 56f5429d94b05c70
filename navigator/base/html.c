#include "navigator/base/html.h"

#include <ctype.h>
#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "navigator/base/attempt.h"

static bool make_room(struct html *out, size_t size)
{
	if (size <= out->capacity - out->size)
		return true;
	if (size > HTML_MAX_BYTES - out->size)
		return false;
	const size_t capacity = 2 * (out->size + size);
	const size_t bounded = capacity < HTML_MAX_BYTES ? capacity : HTML_MAX_BYTES;
	attempt_charge(bounded - out->capacity);
	char *bytes = realloc(out->bytes, bounded);
	if (!bytes) {
		attempt_lack_memory();
		return false;
	}
	out->bytes = bytes;
	out->capacity = bounded;
	return true;
}

void html_trusted(struct html *out, const void *bytes, size_t size)
{
	if (out->failed || size == 0)
		return;
	if (!make_room(out, size)) {
		out->failed = true;
		return;
	}
	memcpy(out->bytes + out->size, bytes, size);
	out->size += size;
}

static void write_markup(struct html *out, const char *markup)
{
	html_trusted(out, markup, strlen(markup));
}

/* Returns NULL for a byte that stands for itself. */
static const char *escape_of(unsigned char byte)
{
	static const char *const entities[] = {
		['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;",
	};
	if (iscntrl(byte) && byte != '\n' && byte != '\t')
		return "&#xFFFD;";
	return byte < sizeof entities / sizeof *entities ? entities[byte] : NULL;
}

static void write_text(struct html *out, const char *text, size_t size)
{
	size_t written = 0;
	for (size_t i = 0; i < size; i++) {
		const char *escape = escape_of((unsigned char)text[i]);
		if (escape) {
			html_trusted(out, text + written, i - written);
			write_markup(out, escape);
			written = i + 1;
		}
	}
	html_trusted(out, text + written, size - written);
}

static bool consume(const char **format, const char *conversion)
{
	const size_t length = strlen(conversion);
	if (strncmp(*format, conversion, length) != 0)
		return false;
	*format += length;
	return true;
}

/* Writes the conversion that *format points at and steps over it. */
static void write_conversion(struct html *out, const char **format, va_list *arguments)
{
	char number[DBL_MAX_10_EXP + 32];
	number[0] = '\0';
	if (consume(format, "%s")) {
		const char *text = va_arg(*arguments, const char *);
		write_text(out, text, strlen(text));
	} else if (consume(format, "%.*s")) {
		const size_t most = (size_t)va_arg(*arguments, int);
		const char *text = va_arg(*arguments, const char *);
		write_text(out, text, strnlen(text, most));
	} else if (consume(format, "%d")) {
		snprintf(number, sizeof number, "%d", va_arg(*arguments, int));
	} else if (consume(format, "%u")) {
		snprintf(number, sizeof number, "%u", va_arg(*arguments, unsigned));

	} else if (consume(format, "%lld")) {
		snprintf(number, sizeof number, "%lld", va_arg(*arguments, long long));
	} else if ((*format)[1] == '.' && isdigit((unsigned char)(*format)[2]) && (*format)[3] == 'f') {
		snprintf(number, sizeof number, "%.*f", (*format)[2] - '0', va_arg(*arguments, double));
		*format += strlen("%.0f");
	} else if (consume(format, "%%")) {
		write_markup(out, "%");
	} else {
		abort(); /* formats are literals, so this is a mistake in the code and never in the input */
	}
	write_markup(out, number);
}

void html_printf_literal(struct html *out, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	while (*format) {
		const size_t markup = strcspn(format, "%");
		html_trusted(out, format, markup);
		format += markup;
		if (*format)
			write_conversion(out, &format, &arguments);
	}
	va_end(arguments);
}

void html_query_value(struct html *out, const char *text)
{
	static const char digits[] = "0123456789ABCDEF";
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (isalnum(*at) || strchr("-._~:(),*@", *at))
			html_trusted(out, at, 1);
		else
			html_trusted(out, (char[]){ '%', digits[*at >> 4], digits[*at & 15] }, 3);
	}
}

void html_clear(struct html *out)
{
	free(out->bytes);
	*out = (struct html){ 0 };
}
