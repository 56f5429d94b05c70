/* packed_list.h - a list of small records that is only appended to and read in order, in a fraction of the
 * memory of an array. A record is up to PACKED_MOST_WORDS words of 64 bits, without padding. Only the words
 * that differ from the record before are stored, as differences. Neighbours with the same first word form a
 * run, which can be read by itself. A list starts as all zeroes. */
#ifndef ANALYSE_BASE_PACKED_LIST_H
#define ANALYSE_BASE_PACKED_LIST_H

#include <stdbool.h>

#include "analyse/base/array.h"

enum { PACKED_MOST_WORDS = 7 };

struct packed_run {
	int64_t first_word;
	uint32_t start; /* in the bytes */
};

struct packed_list {
	ARRAY(unsigned char) bytes;
	ARRAY(struct packed_run) runs;
	uint64_t last[PACKED_MOST_WORDS];
};

/* A cursor is valid until its list next grows. */
struct packed_cursor {
	const unsigned char *at, *end;
	uint64_t words[PACKED_MOST_WORDS];
};

/* All records of a list must have the same size. */
void packed_list_add(struct packed_list *list, const void *record, size_t size);
void packed_list_free(struct packed_list *list);

/* These return a cursor over all records, and over those of one run. */
struct packed_cursor packed_list_all(const struct packed_list *list);
struct packed_cursor packed_list_run(const struct packed_list *list, uint32_t run);

/* Stores the next record, or returns false at the end. */
bool packed_next(struct packed_cursor *cursor, void *record, size_t size);

#endif
