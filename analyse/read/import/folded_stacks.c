/* folded_stacks.c - reads the folded stacks that flame-graph tools exchange. Each line is a stack and a
 * count, as in "outer;inner 42". The format does not say what was counted, so the counter is SAMPLES. */
#include <inttypes.h>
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

/* A sign or a fraction passes too, so that read_line() can say why it refuses such a count. */
static bool is_numeric(const char *word)
{
	return word && strpbrk(word, "0123456789") && !word[strspn(word, "+-.0123456789")];
}

static bool recognises(const struct input_start *start)
{
	/* A very long first line may go on beyond the bytes at hand, and then its count cannot be seen. */
	bool is_line_cut = !start->is_whole && strlen(start->line) > start->size / 2;

	return !memchr(start->bytes, 0, start->size) &&
	       (is_line_cut ? strchr(start->line, ';') != NULL : is_numeric(last_word(start->line)));
}

static void drop_last_word(char *line, char *word)
{
	while (word > line && (word[-1] == ' ' || word[-1] == '\t'))
		word--;
	*word = '\0';
}

/* difffolded.pl writes two counts on each line. A name such as "thread 2" ends in a number too, so it takes
 * all the lines to tell. Those that are only two numbers do not count: difffolded.pl makes one of any empty
 * line or comment in its inputs. */
struct line_counts {
	uint64_t stacks, with_two_numbers;
	uint64_t commented_stacks;
};

static int read_line(struct import *import, uint32_t counter, char *line, struct line_counts *line_counts,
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
	drop_last_word(line, word);
	line_counts->stacks += !is_numeric(line);
	line_counts->with_two_numbers += is_numeric(last_word(line));
	size_t length = strlen(line);
	for (char *semicolon = line; semicolon && import->stack.count <= PROFILE_MAX_DEPTH;) {
		semicolon = memrchr(line, ';', length);
		const char *name = semicolon ? semicolon + 1 : line;
		struct frame frame = import_frame(import, *name ? name : "[unknown]", 0, 0);

		*array_push(&import->stack) = profile_frame(import->profile, &frame);
		length = semicolon ? (size_t)(semicolon - line) : 0;
		line[length] = '\0';
	}
	return import_node(import, &node, err) ?: import_add(import, counter, node, count, count, err);
}

/* A stack may start with a thread's name, and that may start with the sign of a comment. */
static bool resembles_stack(char *comment)
{
	return comment[1] != ' ' && strchr(comment, ';') && is_numeric(last_word(comment));
}

static int check_lines(struct import *import, const struct line_counts *counts, struct error *err)
{
	if (counts->stacks && counts->with_two_numbers == counts->stacks) {
		import->input->cannot_salvage = true;
		return error_set(
			err,
			"every stack has two counts, as from difffolded.pl; compare its two inputs with -b");
	}
	if (counts->with_two_numbers > counts->stacks / 2)
		profile_warn(
			import->profile,
			"Most stacks in %s end in two numbers, and the first is taken as part of a name. If "
			"they come from difffolded.pl, compare its two inputs with -b instead.",
			import->input->name);
	if (counts->commented_stacks)
		profile_warn(import->profile,
			     "The stacks in %s that begin with # were skipped as comments (%" PRIu64
			     " in all); remove that sign to count them.",
			     import->input->name, counts->commented_stacks);
	return 0;
}

static int read_folded(struct import *import, struct error *err)
{
	struct line_counts line_counts = { 0 };
	uint32_t counter;
	char *line;
	int rc;

	if (import_counter(import, (struct counter){ .name = "SAMPLES", .method = METHOD_SAMPLED }, &counter,
			   err) < 0)
		return -1;
	while ((rc = lines_next(&import->input->lines, &line, err)) > 0)
		if (*line == '#')
			line_counts.commented_stacks += resembles_stack(line);
		else if ((rc = read_line(import, counter, line, &line_counts, err)) < 0)
			break;
	/* What came before a damaged line is checked too if --salvage is going to report it. */
	return (rc == 0 || import->options->salvage) && check_lines(import, &line_counts, err) < 0 ? -1 : rc;
}

const struct input_format folded_stacks_input_format = { .name = "folded stacks",
							 .recognises = recognises,
							 .import = read_folded };
