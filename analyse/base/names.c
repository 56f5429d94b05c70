#include "analyse/base/names.h"

#include <ctype.h>
#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/text.h"

#define GAP "..."

/* Python puts this between the names of a function and of one that is defined in it. */
#define LOCALS ".<locals>."

/* A search for lists stops only at these characters: the brackets, and the first letter of "operator", whose
 * own brackets must be skipped. */
#define SIGNIFICANT "<>()o"

/* Says which parts of a name to keep, and what to write in place of a list that is left out. */
struct shortening {
	unsigned template_depth; /* lists of arguments inside this many others are left out */
	bool return_type, parameters;
	const char *gap;
};

/* If an operator's name, "(anonymous namespace)" or a part of a Python name such as the <lambda> of
 * "f.<locals>.<lambda>" starts at `at`, returns its length, and otherwise 0. The brackets and blanks in such
 * a part enclose and separate nothing. */
static size_t literal_length(const char *name, const char *at)
{
	/* "operator<<" must come before "operator<", and so on, since the first match is taken. */
	static const char *const parts[] = { "operator<=>", "operator<<", "operator>>",
					     "operator->",  "operator()", "operator<",
					     "operator>",   "operator ",  "(anonymous namespace)" };

	if (*at == '<' && at > name && at[-1] == '.') {
		size_t inside = strcspn(at + 1, "<>");

		return at[1 + inside] == '>' ? inside + 2 : 0;
	}
	if ((*at != 'o' && *at != '(') || (at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
		return 0;
	for (size_t i = 0; i < LENGTH(parts); i++)
		if (string_starts(at, parts[i]))
			return strlen(parts[i]);
	return 0;
}

/* Returns the bracket that closes the one at `open`, or NULL. Within parentheses, < and > may be comparisons.
 */
static const char *closing_bracket(const char *name, const char *open)
{
	size_t angles = 0, parentheses = 0;

	for (const char *at = open; *(at += strcspn(at, SIGNIFICANT)); at++) {
		size_t literal = literal_length(name, at);

		if (literal)
			at += literal - 1;
		else if (*at == '(' || (*at == ')' && parentheses))
			parentheses += *at == '(' ? 1 : (size_t)-1;
		else if ((*at == '<' || *at == '>') && !parentheses)
			angles += *at == '<' ? 1 : (size_t)-1;
		if (!angles && !parentheses)
			return at;
	}
	return NULL;
}

const char *name_next_list(const char *name, const char *from, const char **close)
{
	for (const char *at = from; *(at += strcspn(at, SIGNIFICANT));) {
		size_t literal = literal_length(name, at);

		if (!literal && (*at == '(' || (*at == '<' && at > name)))
			return (*close = closing_bracket(name, at)) ? at : NULL;
		at += literal ?: 1;
	}
	return NULL;
}

/* Returns the name without its return type. Only the demangled name of a template has one, and it ends at the
 * last blank before the parameters. */
static const char *after_return_type(const char *name)
{
	const char *start = name;

	for (const char *at = name; at && *at; at = at ? at + 1 : NULL) {
		size_t literal = literal_length(name, at);

		if (literal && at[literal - 1] == ' ') /* a conversion, or new or delete */
			return start;
		if (literal)
			at += literal - 1;
		else if (*at == '(' && at > name && at[-1] != ' ')
			return at[-1] == '>' ? start : name;
		else if (*at == '<' || *at == '(')
			at = closing_bracket(name, at);
		else if (*at == ' ' && at[1] != '<')
			start = at + 1;
	}
	return name;
}

/* Writes the shortened name to `to`, which needs room for three times the name. */
static void shorten_once(const char *name, struct shortening how, char *to)
{
	unsigned depth = 0;

	name = how.return_type ? name : after_return_type(name);
	for (const char *at = name; *at;) {
		size_t literal = literal_length(name, at);
		/* A bracket at the start, or a ( after a dot, opens no list. It belongs to a marker such as
		 * <spontaneous>, or to a Go or Rust name. */
		bool opens = !literal && at > name && (*at == '<' || (*at == '(' && at[-1] != '.'));
		bool hides = opens && (*at == '<' ? depth >= how.template_depth : !how.parameters);
		const char *end = hides ? closing_bracket(name, at) : NULL;

		if (*how.gap && string_starts(at, LOCALS)) {
			to = stpcpy(to, how.gap);
			at += strlen(LOCALS);
			continue;
		}
		if (hides && !end) {
			stpcpy(to, at);
			return;
		}
		if (hides) {
			to += sprintf(to, "%c%s%c", *at, end > at + 1 ? how.gap : "", *end);
			at = end + 1;
			continue;
		}
		if (opens && *at == '<')
			depth++;
		else if (!literal && *at == '>' && depth)
			depth--;
		to = mempcpy(to, at, literal ?: 1);
		at += literal ?: 1;
	}
	*to = '\0';
}

/* Drops scopes from the front until the name fits. If it still does not, cuts off its end. */
static const char *without_scopes(const char *name, size_t width, struct strings *strings)
{
	size_t room = width > strlen(GAP) ? width - strlen(GAP) : 0, left = text_width(name);
	const char *tail = name;

	for (const char *next; left > room && (next = strstr(tail, "::"));)
		for (; tail < next + 2; tail++)
			left -= (*tail & 0xc0) != 0x80;
	if (left <= room)
		return strings_format(strings, GAP "%s", tail);
	return strings_format(strings, "%.*s%.*s", (int)text_prefix(tail, room), tail, (int)(width - room),
			      GAP);
}

/* An absolute path, or the name that --by path gives a group, such as "rank 3, path /tmp/a". */
static bool is_path(const char *name)
{
	return *name == '/' || string_starts(name, "path /") || strstr(name, ", path /");
}

/* The end names the file, so a narrow place has only that. */
static const char *without_middle(const char *path, size_t width, struct strings *strings)
{
	enum { LEAST_WIDTH_FOR_START = 20 };
	const size_t room = width > strlen(GAP) ? width - strlen(GAP) : 0;
	const size_t start = width < LEAST_WIDTH_FOR_START ? 0 : width / 4;

	return strings_format(strings, "%.*s%.*s%s", (int)text_prefix(path, start), path, (int)(width - room),
			      GAP, path + text_prefix(path, text_width(path) - (room - start)));
}

const char *name_shorten(const char *name, size_t width, struct strings *strings)
{
	static const struct shortening steps[] = {
		{ 2, true, true, GAP },  { 1, true, true, GAP },   { 1, false, true, GAP },
		{ 0, false, true, GAP }, { 0, false, false, GAP },
	};
	char *whole = text_printable(name), *shorter = allocate(strlen(whole) + 1, 3);
	const char *best = width && text_width(whole) > width && is_path(whole)
				   ? without_middle(whole, width, strings)
				   : whole;

	for (size_t i = 0; width && text_width(best) > width && i < LENGTH(steps); i++) {
		shorten_once(whole, steps[i], shorter);
		best = shorter;
	}
	best = width && text_width(best) > width ? without_scopes(best, width, strings)
						 : strings_intern(strings, best);
	free(whole);
	free(shorter);
	return best;
}

const char *name_fold_templates(const char *name, struct strings *strings)
{
	char *folded = allocate(strlen(name) + 1, 3);

	/* The parameters go too, since they are spelled with the arguments. */
	shorten_once(name, (struct shortening){ .gap = "" }, folded);
	const char *result = strstr(folded, "<>") ? strings_intern(strings, folded) : NULL;
	if (result && string_ends(result, "()"))
		result = strings_format(strings, "%.*s", (int)strlen(result) - 2, result);
	free(folded);
	return result;
}
