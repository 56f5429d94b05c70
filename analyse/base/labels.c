#include "analyse/base/labels.h"

#include <ctype.h>
#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/names.h"
#include "analyse/base/text.h"

/* A hint has at most this many words. A word keeps this many bytes on each side of where the names part. */
enum { MOST_WORDS = 3, BYTES_BEFORE = 12, BYTES_AFTER = 16 };

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || (c & 0x80);
}

static bool continues_character(char c)
{
	return (c & 0xc0) == 0x80;
}

/* Returns the word of the name that lies around the offset `at`, without its scopes. It is "" if the name
 * ends there. */
static const char *word_at(const char *name, size_t at, struct strings *strings)
{
	size_t start = at, end = at;

	while (start && is_in_word(name[start - 1]) &&
	       (at - start < BYTES_BEFORE || continues_character(name[start])))
		start--;
	end += strspn(name + end, ", ");
	start = start == at ? end : start;
	if (name[end] && !strchr(")>", name[end]))
		end++;
	for (; is_in_word(name[end]) || string_starts(name + end, "::"); end++)
		if (name[end] == ':')
			start = ++end + 1;
	size_t length = end - start, most = (at > start ? at - start : 0) + BYTES_AFTER;
	while (length > most || continues_character(name[start + length])) {
		if (!length)
			break;
		length--;
	}
	return name_shorten(strings_format(strings, "%.*s", (int)length, name + start), 0, strings);
}

static int compare_shown(const struct name_label *a, const struct name_label *b)
{
	return strcmp(a->text, b->text) ?: string_compare(a->hint, b->hint);
}

static int compare_labels(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct name_label *a = *(struct name_label *const *)left,
				*b = *(struct name_label *const *)right;

	return compare_shown(a, b) ?: strcmp(a->name, b->name) ?: string_compare(a->file, b->file) ?: COMPARE(a, b);
}

/* Labels that look the same, in the order of compare_labels(). */
struct clash {
	struct name_label **labels;
	uint32_t count;
};

static bool all_files_end(struct clash clash, const char *end)
{
	for (uint32_t i = 0; i < clash.count; i++)
		if (!clash.labels[i]->file || !string_ends(clash.labels[i]->file, end))
			return false;
	return true;
}

/* Many files of Python's have one base name, so the hint has as many folders as it takes to split the clash.
 */
static const char *python_file_hint(struct clash clash, const char *file, size_t hint_width,
				    struct strings *strings)
{
	const char *start = path_short(file);

	while (start > file && all_files_end(clash, start - 1))
		for (start--; start > file && start[-1] != '/';)
			start--;
	return name_shorten(start, hint_width, strings);
}

static bool is_in_python_file(const struct name_label *label)
{
	return label->file && string_ends(label->file, ".py") &&
	       (!label->hint || string_ends(label->file, label->hint));
}

/* Returns false, and changes nothing, if words do not help or do not fit. */
static bool add_words(struct clash clash, size_t hint_width, struct strings *strings)
{
	const char *first = clash.labels[0]->name, *last = clash.labels[clash.count - 1]->name;
	const char **hints = allocate(clash.count, sizeof(*hints));
	bool differ = false, fit = true;
	size_t common = 0;

	while (first[common] && first[common] == last[common])
		common++;
	for (uint32_t i = 0; i < clash.count; i++) {
		const struct name_label *label = clash.labels[i];
		const char *word = first[common] == last[common]
					   ? name_shorten(path_base(label->file), 0, strings)
					   : word_at(label->name, common, strings);

		hints[i] = first[common] == last[common] && is_in_python_file(label)
				   ? python_file_hint(clash, label->file, hint_width, strings)
			   : !*word      ? label->hint
			   : label->hint ? strings_format(strings, "%s, %s", label->hint, word)
					 : word;
		differ |= hints[i] != hints[0];
		fit &= !hints[i] || text_width(hints[i]) <= hint_width;
	}
	for (uint32_t i = 0; differ && fit && i < clash.count; i++)
		clash.labels[i]->hint = hints[i];
	free(hints);
	return differ && fit;
}

static bool is_same_function(const struct name_label *a, const struct name_label *b)
{
	return !a->file && strcmp(a->name, b->name) == 0;
}

/* The numbers go on from `number`, and the last one is returned. */
static uint32_t give_numbers(struct clash clash, uint32_t number, struct strings *strings)
{
	for (uint32_t i = 0; i < clash.count; i++) {
		number += !i || !is_same_function(clash.labels[i - 1], clash.labels[i]);
		clash.labels[i]->hint = strings_format(strings, "#%u", number);
	}
	return number;
}

/* Gives further hints to the sorted labels that look the same, and returns whether there were any. */
static bool resolve_clashes(struct name_label **sorted, uint32_t count, uint32_t round, size_t hint_width,
			    struct strings *strings)
{
	bool has_clash = false;

	for (uint32_t start = 0, end, number = 0; start < count; start = end) {
		if (start && strcmp(sorted[start - 1]->text, sorted[start]->text) != 0)
			number = 0;
		for (end = start + 1; end < count && !compare_shown(sorted[start], sorted[end]);)
			end++;
		const struct clash clash = { sorted + start, end - start };
		const bool is_clash = clash.count > 1 && !is_same_function(sorted[start], sorted[end - 1]);
		bool needs_numbers;

		/* Labels that have numbers keep them until the words of the others are settled. */
		if (sorted[start]->hint && sorted[start]->hint[0] == '#')
			needs_numbers = round > MOST_WORDS;
		else
			needs_numbers =
				is_clash && (round >= MOST_WORDS || !add_words(clash, hint_width, strings));
		if (needs_numbers)
			number = give_numbers(clash, number, strings);
		has_clash |= is_clash;
	}
	return has_clash;
}

bool labels_tell_apart(struct name_label *labels, uint32_t count, size_t hint_width, struct strings *strings)
{
	struct name_label **sorted = allocate(count, sizeof(struct name_label *));
	uint32_t round = 0;

	for (uint32_t i = 0; i < count; i++)
		sorted[i] = &labels[i];
	/* The numbers of one text never repeat within a round, so the rounds come to an end. */
	for (;; round++) {
		sort(sorted, count, sizeof(struct name_label *), compare_labels, NULL);
		if (!resolve_clashes(sorted, count, round, hint_width, strings))
			break;
	}
	free(sorted);
	return round > 0;
}

/* Returns the name, shortened so that its hint fits too unless that would leave too little of it. */
static const char *name_beside_hint(const struct name_label *label, size_t width, struct strings *strings)
{
	enum { LEAST_WIDTH = 4 };
	const size_t taken = label->hint ? text_width(label->hint) + strlen(" []") : 0;

	return name_shorten(label->name, taken + LEAST_WIDTH <= width ? width - taken : width, strings);
}

static const char *with_hint(const char *text, const char *hint, struct strings *strings)
{
	return hint ? strings_format(strings, "%s [%s]", text, hint) : text;
}

void labels_shorten(struct name_label *labels, uint32_t count, size_t width, struct strings *strings)
{
	enum { MOST_PASSES = 4, ANY_HINT_WIDTH = 60 };
	const size_t hint_width = width ? width / 2 : ANY_HINT_WIDTH;

	for (uint32_t i = 0; i < count; i++) {
		labels[i].text = name_shorten(labels[i].name, width, strings);
		labels[i].hint = NULL;
	}
	/* A hint takes room from its name, which may then look like yet another. */
	for (unsigned pass = 1;
	     labels_tell_apart(labels, count, hint_width, strings) && width && pass < MOST_PASSES; pass++)
		for (uint32_t i = 0; i < count; i++)
			if (labels[i].hint)
				labels[i].text = name_beside_hint(&labels[i], width, strings);
	for (uint32_t i = 0; i < count; i++)
		labels[i].text = with_hint(labels[i].text, labels[i].hint, strings);
}

const char *labels_fit(const struct name_label *label, size_t width, struct strings *strings)
{
	return with_hint(name_beside_hint(label, width, strings), label->hint, strings);
}
