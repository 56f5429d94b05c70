/* count_names.c - a demangler for just the qualified name of a C++ function, and the matching of patterns. */
#include "lib/modes/calls/count_names.h"

#include "lib/base/glob.h"

#include <string.h>

enum { MAX_NESTING = 64, NAME_BYTES = 512 };

/* The functions below parse the mangling of the Itanium C++ ABI. Each returns the end of the part that it has
 * read, or NULL if it cannot read it. */

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static const char *past(const char *at, char c)
{
	at = at ? strchr(at, c) : NULL;
	return at ? at + 1 : NULL;
}

static const char *take_identifier(const char *at, const char **start)
{
	size_t length = 0;

	while (is_digit(*at) && length < UINT16_MAX)
		length = 10 * length + (size_t)(*at++ - '0');
	*start = at;
	return length && strnlen(at, length) == length ? at + length : NULL;
}

/* Skips one token of a template argument, or a whole nested group up to its closing E. */
static const char *skip(const char *at, unsigned depth)
{
	const char *start;

	if (!*at || depth > MAX_NESTING)
		return NULL;
	if (is_digit(*at))
		return take_identifier(at, &start);
	if (*at == 'L' && is_digit(at[1]) && (start = take_identifier(at + 1, &start)) && *start == 'E')
		return start; /* this L marks a name with internal linkage, not a literal */
	if (*at == 'L' && at[1] != '_') {
		at = skip(at + (text_starts_with(at, "LSt") ? 3 : 1), depth + 1);
		return past(at && *at == 'I' ? skip(at, depth + 1) : at, 'E');
	}
	if (strchr("FIJLNX", *at) || text_starts_with(at, "Dt") || text_starts_with(at, "DT")) {
		at += *at == 'L' && at[2] == 'Z' ? 3 : *at == 'D' ? 2 : 1;
		while (at && *at != 'E')
			at = skip(at, depth + 1);
		return at ? at + 1 : NULL;
	}
	if ((*at == 'S' && at[1] >= 'a' && at[1] <= 'z') || (*at == 'D' && at[1] && at[1] != 'v'))
		return at + 2;
	return strchr("ADST", *at) ? past(at, '_') : at + 1;
}

/* Each line of `table` is a code of two letters and its text. This adds the text for the code at `at`. */
static const char *add_coded(const char *table, const char *at, struct text *text)
{
	for (; table; table = past(table, '\n')) {
		if (strncmp(table, at, 2) == 0) {
			text_add_bytes(text, table + 2, strcspn(table + 2, "\n"));
			return at + 2;
		}
	}
	return NULL;
}

struct spelling {
	struct text *text;
	const char *last; /* the class that a constructor is named after */
	size_t last_length;
};

static const char *add_part(const char *at, struct spelling *s)
{
	static const char standard[] = "Ststd\nSastd::allocator\nSbstd::basic_string\nSsstd::string\n"
				       "Sistd::istream\nSostd::ostream\nSdstd::iostream";
	static const char classes[] = "Saallocator\nSbbasic_string\nSsbasic_string\n"
				      "Sibasic_istream\nSobasic_ostream\nSdbasic_iostream";
	static const char operators[] = "nw new\nna new[]\ndl delete\nda delete[]\n"
					"ps+\nng-\nad&\nde*\nco~\npl+\nmi-\nml*\ndv/\nrm%\nan&\nor|\neo^\n"
					"aS=\npL+=\nmI-=\nmL*=\ndV/=\nrM%=\naN&=\noR|=\neO^=\n"
					"ls<<\nrs>>\nlS<<=\nrS>>=\neq==\nne!=\nlt<\ngt>\nle<=\nge>=\nss<=>\n"
					"nt!\naa&&\noo||\npp++\nmm--\ncm,\npm->*\npt->\ncl()\nix[]";

	if (is_digit(*at)) {
		at = take_identifier(at, &s->last);
		s->last_length = at ? (size_t)(at - s->last) : 0;
		text_add_bytes(s->text, s->last, s->last_length);
		return at;
	}
	if (*at == 'S') {
		s->last = at;
		s->last_length = 0;
		return add_coded(standard, at, s->text);
	}
	if ((*at == 'C' || *at == 'D') && is_digit(at[1]) && s->last) {
		text_add(s->text, *at == 'D' ? "~" : "");
		text_add_bytes(s->text, s->last, s->last_length);
		return s->last_length || add_coded(classes, s->last, s->text) ? at + 2 : NULL;
	}
	text_add(s->text, "operator");
	return add_coded(operators, at, s->text);
}

bool count_qualified_name(const char *symbol, struct text *text)
{
	struct spelling spelling = { .text = text };

	if (!text_starts_with(symbol, "_Z"))
		return false;

	const char *at = symbol + 2, *tag;

	if (*at != 'N') {
		if (text_starts_with(at, "St")) {
			text_add(text, "std::");
			at += 2;
		}
		return add_part(at, &spelling) && !text->cut;
	}
	at += 1 + strspn(at + 1, "rVKRO");
	for (at = add_part(at, &spelling); at && *at != 'E';) {
		if (*at == 'I') {
			at = skip(at, 0);
		} else if (*at == 'B') { /* an ABI tag */
			at = take_identifier(at + 1, &tag);
		} else {
			text_add(text, "::");
			at = add_part(at, &spelling);
		}
	}
	return at && !text->cut;
}

uint32_t count_match(const char *const *patterns, unsigned count, const char *symbol)
{
	char qualified[NAME_BYTES];
	struct text text = TEXT_IN(qualified);
	bool is_qualified = count_qualified_name(symbol, &text);
	bool is_loaders = text_starts_with(symbol, "_dl_"); /* libc calls these on our behalf too */
	uint32_t matches = 0;

	for (unsigned i = 0; i < count; i++) {
		const char *name = is_qualified && !text_starts_with(patterns[i], "_Z") ? qualified : symbol;

		if (glob_matches(patterns[i], name) && (!is_loaders || text_starts_with(patterns[i], "_dl_")))
			matches |= 1U << i;
	}
	return matches;
}
