/* text.c - a small printf(), and other helpers for strings. */
#include "lib/base/text.h"

#include <string.h>

struct text text_start(char *buffer, size_t size)
{
	buffer[0] = '\0';
	return (struct text){ .data = buffer, .size = size };
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
	size_t room = text->size - 1 - text->length;

	if (length > room) {
		length = room;
		text->cut = true;
	}
	memcpy(text->data + text->length, bytes, length);
	text->length += length;
	text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

static void add_number(struct text *text, uint64_t value, unsigned base, size_t width)
{
	char digits[24];
	size_t length = 0;

	do {
		digits[sizeof(digits) - ++length] = "0123456789abcdef"[value % base];
		value /= base;
	} while ((value || length < width) && length < sizeof(digits));
	text_add_bytes(text, digits + sizeof(digits) - length, length);
}

void text_vformat(struct text *text, const char *format, va_list args)
{
	for (;; format++) {
		size_t plain = strcspn(format, "%"), width = 0, limit = SIZE_MAX;

		text_add_bytes(text, format, plain);
		format += plain;
		if (!*format++)
			return;
		while (*format >= '0' && *format <= '9')
			width = 10 * width + (size_t)(*format++ - '0');
		if (*format == '.') {
			limit = (size_t)va_arg(args, int);
			format += 2;
		}
		bool wide = *format == 'l';

		format += wide;
		if (*format == 's') {
			const char *string = va_arg(args, const char *);

			text_add_bytes(text, string, strnlen(string, limit));
		} else if (*format == 'd') {
			long value = wide ? va_arg(args, long) : (long)va_arg(args, int);

			text_add(text, value < 0 ? "-" : "");
			add_number(text, magnitude(value), 10, width);
		} else if (*format == '%') {
			text_add(text, "%");
		} else {
			uint64_t value = wide ? va_arg(args, uint64_t) : (uint64_t)va_arg(args, unsigned);

			add_number(text, value, *format == 'x' ? 16 : 10, width);
		}
	}
}

void text_format(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_vformat(text, format, args);
	va_end(args);
}

void text_add_word(struct text *text, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";

	if (*word && !word[strspn(word, plain)]) {
		text_add(text, word);
		return;
	}
	text_add(text, "'");
	for (; *word; word++)
		if (*word == '\'')
			text_add(text, "'\\''");
		else
			text_add_bytes(text, word, 1);
	text_add(text, "'");
}

void text_list_add(struct text_list *list, const char *item)
{
	enum { MOST_ITEMS = 4 };
	struct text text = { list->text, sizeof(list->text), list->length, false };

	if (strstr(list->text, item) || list->count++ > MOST_ITEMS)
		return;
	if (list->count > MOST_ITEMS)
		text_add(&text, " and more");
	else
		text_format(&text, "%s%s", list->length ? ", " : "", item);
	list->length = text.length;
}

const char *text_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool text_starts_with(const char *string, const char *prefix)
{
	return !strncmp(string, prefix, strlen(prefix));
}

bool text_ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(string + length - suffix_length, suffix);
}
