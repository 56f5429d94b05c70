/* folded_stacks.c - "outer;inner COUNT", one stack per line. The format has no unit. */
#include <string.h>

#include "analyse/read/import/import.h"

/* Returns where the line's last word starts, or NULL if it has only one. */
static char *last_word(char *line)
{
	char *at = line + strlen(line);

	while (at > line && at[-1] != ' ' && at[-1] != '\t')
		at--;
	return at > line ? at : NULL;
}

/* Also what read_line() refuses with a reason: a sign or a fraction. */
static bool is_numeric(const char *word)
{
	return word && strpbrk(word, "0123456789") && !word[strspn(word, "+-.0123456789")];
}

static bool recognises(const struct start *start)
{
	bool is_cut = !start->is_whole && strlen(start->line) > start->size / 2;

	return !memchr(start->bytes, 0, start->size) &&
	       (is_cut ? strchr(start->line, ';') != NULL : is_numeric(last_word(start->line)));
}

static void cut_before(char *line, char *word)
{
	while (word > line && (word[-1] == ' ' || word[-1] == '\t'))
		word--;
	*word = '\0';
}

/* A name such as "thread 2" may end in a number too, but not in every stack. */
struct tally {
	uint64_t lines, with_two_numbers;
};

static int read_line(struct import *import, uint32_t counter, char *line, struct tally *tally,
		     struct error *err)
{
	char *word = last_word(line);
	const char *at = word;
	uint64_t count;
	uint32_t node;

	if (!is_numeric(word))
		return error_set(err, "a stack must be followed by a blank and its count");
	if (!digits_take(&at, 10, &count) || (*at && (*at != '.' || at[1 + strspn(at + 1, "0")])))
		return error_set(err, "the count '%.40s' is not a whole number from 0 to 2^62", word);
	cut_before(line, word);
	tally->lines++;
	tally->with_two_numbers += is_numeric(last_word(line));
	size_t length = strlen(line);
	for (char *mark = line; mark && import->stack.count <= PROFILE_MAX_DEPTH;) {
		mark = memrchr(line, ';', length);
		const char *name = mark ? mark + 1 : line;
		struct frame frame = import_frame(import, *name ? name : "[unknown]", 0, 0);

		*array_push(&import->stack) = profile_frame(import->profile, &frame);
		length = mark ? (size_t)(mark - line) : 0;
		line[length] = '\0';
	}
	return import_node(import, &node, err) ?: import_add(import, counter, node, count, count, err);
}

static int read_folded(struct import *import, struct error *err)
{
	struct tally tally = { 0 };
	uint32_t counter;
	char *line;
	int rc;

	if (import_counter(import, (struct counter){ .name = "SAMPLES", .method = METHOD_SAMPLED }, &counter,
			   err) < 0)
		return -1;
	while ((rc = lines_next(import->lines, &line, err)) > 0)
		if (*line != '#' && read_line(import, counter, line, &tally, err) < 0)
			return -1;
	if (rc < 0 || !tally.lines || tally.with_two_numbers < tally.lines)
		return rc;
	import->is_refusal = true;
	return error_set(err,
			 "every stack has two counts, as from difffolded.pl; compare its two inputs with -b");
}

const struct importer folded_importer = { "folded stacks", false, recognises, read_folded };
