/* html.h - builds a page in memory. Markup comes only from literal formats; every argument is text.
 * A zeroed struct html is empty and ready. Writing never fails on the spot: a page that outgrows
 * HTML_MAX_BYTES or the memory sets `failed`, for the caller to check once at the end. An attempt may be
 * abandoned instead; it does not free the page. */
#ifndef NAVIGATOR_BASE_HTML_H
#define NAVIGATOR_BASE_HTML_H

#include <stdbool.h>
#include <stddef.h>

#define HTML_MAX_BYTES ((size_t)64 << 20)

struct html {
	char *bytes; /* from malloc, and not terminated */
	size_t size, capacity;
	bool failed;
};

/* As printf, with the conversions %s, %.*s, %d, %u, %lld, %.0f to %.9f and %% only.
 * Strings are escaped for an element's content or a quoted attribute.
 * The empty string in front makes any format but a literal a compile error. */
#define html_printf(out, ...) html_printf_literal(out, "" __VA_ARGS__)
void html_printf_literal(struct html *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes text percent-encoded, as a value in a link's query. */
void html_query_value(struct html *out, const char *text);

/* Writes bytes as they are. Never pass anything that came from a profile or a request. */
void html_trusted(struct html *out, const void *bytes, size_t size);

/* Frees the page and leaves it empty and ready. */
void html_clear(struct html *out);

#endif
