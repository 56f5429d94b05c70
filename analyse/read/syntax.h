/* syntax.h - takes one line of a dump apart; ipp-dump(5) has the grammar. It knows no meaning and keeps no
 * state. The line is cut up in place, and the results point into it. A failure's cause names no file or line.
 */
#ifndef ANALYSE_READ_SYNTAX_H
#define ANALYSE_READ_SYNTAX_H

#include "analyse/model/profile.h"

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
	char *name; /* NULL unless the frame is defined here, by the three members that follow */
	uint64_t file_id, offset;
	char *path; /* NULL unless the file is defined here */
	uint32_t counter_count;
	struct counter_item counters[PROFILE_MAX_COUNTERS];
};

int syntax_header(char *line, struct header_line *header, struct error *err);
int syntax_node(char *line, unsigned base, struct node_line *node, struct error *err);

/* Drops the whole LK records from part of a line, and returns its length. igprof writes one per leaked block,
 * so a sound line can be of any length. */
size_t syntax_drop_leak_records(char *line, size_t length);

/* Undoes percent-escapes in place. %00 stays as it is, since strings end at that byte. */
char *syntax_unescape(char *text);

/* Reads a whole string of digits that fits in an int64_t. */
bool syntax_decimal(const char *text, int64_t *number);

#endif
