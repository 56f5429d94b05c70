#include "navigator/widgets/function_name.h"

#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/names.h"

/* These are in bytes. Lists of arguments are folded to bring a name down to WANTED_LENGTH. Whatever passes
 * GREATEST_LENGTH is folded too. */
enum { WANTED_LENGTH = 90, GREATEST_LENGTH = 200, LEAST_LIST_LENGTH = 8 };

struct range {
	size_t start, end;
};

struct writer {
	struct html *out; /* NULL to write nothing */
	char *shown;      /* NULL, or where to append the text that is not folded */
	const char *name;
	struct range match;
	size_t room; /* the bytes that may still be shown */
};

/* Finds the inside of the next outermost <...> or (...) from the offset `at` on. */
static bool next_list(const char *name, size_t at, struct range *inside)
{
	const char *close, *open = name_next_list(name, name + at, &close);
	if (open)
		*inside = (struct range){ (size_t)(open - name) + 1, (size_t)(close - name) };
	return open;
}

/* Returns how many bytes of each list can be shown. A list keeps its start, which is what tells the instances
 * of a template apart. */
static size_t list_limit(const char *name, size_t length)
{
	if (length <= WANTED_LENGTH)
		return WANTED_LENGTH;
	/* This counts the lists of each length. Its last item also counts all longer ones. */
	size_t reaching[WANTED_LENGTH + 1] = { 0 };
	struct range list;
	for (size_t at = 0; next_list(name, at, &list); at = list.end + 1) {
		const size_t whole = list.end - list.start,
			     kept = whole < WANTED_LENGTH ? whole : WANTED_LENGTH;
		length -= whole - kept;
		reaching[kept]++;
	}
	size_t limit = WANTED_LENGTH;
	for (size_t cut_lists = 0; limit > LEAST_LIST_LENGTH && length > WANTED_LENGTH; limit--) {
		cut_lists += reaching[limit];
		length -= cut_lists;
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

/* Shows at most `limit` bytes of a part, as far as there is room, and folds the rest. */
static void write_part(struct writer *w, struct range part, size_t limit)
{
	size_t cut = clamp(part.start + (limit < w->room ? limit : w->room), part);
	while (cut > part.start && (w->name[cut] & 0xc0) == 0x80) /* inside a UTF-8 sequence */
		cut--;
	w->room -= cut - part.start;
	if (w->shown)
		w->shown = stpcpy(mempcpy(w->shown, w->name + part.start, cut - part.start),
				  cut < part.end ? "\n" : "");
	if (!w->out)
		return;
	write_marked(w, (struct range){ part.start, cut });
	if (cut < part.end) {
		html_printf(w->out, "<span class=\"fold\"><span>");
		write_marked(w, (struct range){ cut, part.end });
		html_printf(w->out, "</span></span>");
	}
}

static void write_name(struct writer w)
{
	const char *name = w.name;
	const size_t length = strlen(name);
	const size_t limit = list_limit(name, length);
	size_t written = 0;
	struct range list;
	for (size_t at = 0; next_list(name, at, &list) && list.start - written < w.room; at = list.end + 1) {
		if (list.start == list.end)
			continue;
		write_part(&w, (struct range){ written, list.start }, GREATEST_LENGTH);
		if (w.out)
			html_printf(w.out, "<i>");
		write_part(&w, list, limit);
		if (w.out)
			html_printf(w.out, "</i>");
		written = list.end;
	}
	write_part(&w, (struct range){ written, length }, GREATEST_LENGTH);
}

void function_name_write(struct html *out, const char *name, const char *search)
{
	struct writer w = { .out = out, .name = name, .room = GREATEST_LENGTH };
	const char *match = strcasestr(name, search);
	if (match)
		w.match = (struct range){ (size_t)(match - name), (size_t)(match - name) + strlen(search) };
	write_name(w);
}

const char *function_name_folded(const char *name, struct strings *strings)
{
	/* Each fold hides at least one byte, so the text is no longer than the name. */
	char *text = allocate(strlen(name) + 1, 1);
	write_name((struct writer){ .shown = text, .name = name, .room = GREATEST_LENGTH });
	const char *folded = strings_intern(strings, text);
	free(text);
	return folded;
}
