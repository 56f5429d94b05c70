/* syntax.h - splits one line of a dump into its parts, by the grammar in ipp-dump(5). These functions look
 * up no id and keep no state. They cut the line up in place, and their results point into it. A failure gives
 * -1 and a cause that names neither the file nor the line. */
#ifndef ANALYSE_READ_DUMP_SYNTAX_H
#define ANALYSE_READ_DUMP_SYNTAX_H

#include "analyse/base/digits.h"
#include "analyse/model/profile.h"

#define SYNTAX_HEADER_START "P=("

struct header_line {
	unsigned base; /* of the dump's integers */
	uint64_t pid;
	char *program;
	int64_t tick_ns;
};

struct counter_item {
	uint64_t id;
	char *name; /* NULL unless the id is defined here */
	uint64_t count, value, peak;
};

struct node_line {
	uint64_t depth, frame_id, symoff;
	char *name; /* NULL unless the frame is defined here; the next three members are set only then */
	uint64_t file_id, offset;
	char *path; /* NULL unless the file is defined here */
	uint32_t counter_count;
	struct counter_item counters[PROFILE_MAX_COUNTERS];
};

int syntax_header(char *line, struct header_line *header, struct error *err);
int syntax_node(char *line, unsigned base, struct node_line *node, struct error *err);

/* Removes the complete LK records from a line or from its start, and returns the new length. igprof writes
 * one such record for each leaked block, so a valid line can be of any length. */
size_t syntax_drop_leak_records(char *line, size_t length);

/* For the lists in facts: reads the character `before`, unless that is NUL, and then a decimal number that
 * may have a minus sign, and moves *at past them. */
static inline bool syntax_take_signed(const char **at, char before, int64_t *number)
{
	uint64_t size;

	if (before && **at != before)
		return false;
	*at += before != '\0';
	bool is_negative = **at == '-';
	*at += is_negative;
	if (!digits_take(at, 10, &size) || size > INT64_MAX)
		return false;
	*number = is_negative ? -(int64_t)size : (int64_t)size;
	return true;
}

/* Moves *at past the spaces between the items of such a list, and returns whether another item follows. */
static inline bool syntax_next_item(const char **at)
{
	while (**at == ' ')
		++*at;
	return **at;
}

/* Undoes percent-escapes in place, and returns the text. %00 is left as it is, since a NUL would end the
 * text. */
char *syntax_unescape(char *text);

#endif
