#include "navigator/view/name.h"

#include <ctype.h>
#include <string.h>

/* In bytes: lists are folded to bring a name within the first; what passes the second is folded too. */
enum { WANTED_LENGTH = 90, GREATEST_LENGTH = 200 };

struct range {
	size_t start, end;
};

struct writer {
	struct html *out;
	const char *name;
	struct range match;
	size_t room; /* the bytes that may still be shown */
};

/* Returns the length of a part at `at` whose brackets enclose no list, or 0. */
static size_t false_brackets(const char *name, size_t at)
{
	/* Longer forms come before their own beginnings. */
	static const char *const parts[] = { "operator<=>", "operator<<",           "operator>>",
					     "operator->",  "operator()",           "operator<",
					     "operator>",   "(anonymous namespace)" };
	if (at > 0 && (isalnum((unsigned char)name[at - 1]) || name[at - 1] == '_'))
		return 0;
	for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
		if (name[at] == parts[i][0] && strncmp(name + at, parts[i], strlen(parts[i])) == 0)
			return strlen(parts[i]);
	return 0;
}

/* Finds the inside of the next outermost <...> or (...). Within parentheses only parentheses are counted,
 * since < and > may be comparisons there. */
static bool next_list(const char *name, size_t at, struct range *inside)
{
	size_t angles = 0, parentheses = 0;
	/* Only brackets matter, and the first letter of "operator". */
	for (; name[at += strcspn(name + at, "<>()o")]; at++) {
		const size_t skip = false_brackets(name, at);
		if (skip) {
			at += skip - 1;
			continue;
		}
		const bool was_inside = angles || parentheses;
		if (name[at] == '(')
			parentheses++;
		else if (name[at] == ')' && parentheses)
			parentheses--;
		else if (name[at] == '<' && !parentheses && at > 0) /* "<spontaneous>" is no template */
			angles++;
		else if (name[at] == '>' && !parentheses && angles)
			angles--;

		if (!was_inside) {
			inside->start = at + 1;
		} else if (!angles && !parentheses) {
			inside->end = at;
			return true;
		}
	}
	return false;
}

/* Returns the length above which lists are folded: the longest go first, and only as many as must. */
static size_t longest_list_shown(const char *name, size_t length)
{
	size_t limit = WANTED_LENGTH;
	for (; limit > 4; limit = limit * 2 / 3) {
		size_t shown = length;
		struct range list;
		for (size_t at = 0; next_list(name, at, &list); at = list.end + 1)
			if (list.end - list.start > limit)
				shown -= list.end - list.start;
		if (shown <= WANTED_LENGTH)
			break;
	}
	return limit;
}

static size_t clamp(size_t at, struct range range)
{
	return at < range.start ? range.start : at > range.end ? range.end : at;
}

static void write_marked(const struct writer *w, struct range part)
{
	const size_t mark = clamp(w->match.start, part), rest = clamp(w->match.end, part);
	html_printf(w->out, "%.*s", (int)(mark - part.start), w->name + part.start);
	if (rest > mark)
		html_printf(w->out, "<mark>%.*s</mark>", (int)(rest - mark), w->name + mark);
	html_printf(w->out, "%.*s", (int)(part.end - rest), w->name + rest);
}

static void write_folded(const struct writer *w, struct range part)
{
	html_printf(w->out, "<span class=\"fold\"><span>");
	write_marked(w, part);
	html_printf(w->out, "</span></span>");
}

/* Writes a part if there is room for it, and returns whether there was. */
static bool write_shown(struct writer *w, struct range part)
{
	if (part.end - part.start > w->room)
		return false;
	w->room -= part.end - part.start;
	write_marked(w, part);
	return true;
}

void name_write(struct html *out, const char *name, const char *search)
{
	struct writer w = { .out = out, .name = name, .room = GREATEST_LENGTH };
	const char *match = strcasestr(name, search);
	if (match)
		w.match = (struct range){ (size_t)(match - name), (size_t)(match - name) + strlen(search) };

	const size_t length = strlen(name);
	const size_t limit = longest_list_shown(name, length);
	size_t written = 0;
	struct range list;
	for (size_t at = 0; next_list(name, at, &list); at = list.end + 1) {
		if (list.start == list.end)
			continue;
		if (!write_shown(&w, (struct range){ written, list.start }))
			break;
		html_printf(out, "<i>");
		if (list.end - list.start > limit || !write_shown(&w, list))
			write_folded(&w, list);
		html_printf(out, "</i>");
		written = list.end;
	}
	if (write_shown(&w, (struct range){ written, length }))
		return;

	size_t cut = written + w.room;
	while (cut > written && (name[cut] & 0xc0) == 0x80) /* inside a UTF-8 sequence */
		cut--;
	write_marked(&w, (struct range){ written, cut });
	write_folded(&w, (struct range){ cut, length });
}
