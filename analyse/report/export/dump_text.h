/* dump_text.h - spells the facts, texts and numbers of a dump for merged.c, as ipp-dump(5) defines them. */
#ifndef ANALYSE_REPORT_EXPORT_DUMP_TEXT_H
#define ANALYSE_REPORT_EXPORT_DUMP_TEXT_H

#include <stdio.h>

#include "analyse/model/profile.h"
#include "analyse/model/records.h"

struct dump_text {
	FILE *out;
	uint32_t next_id;        /* the next id to give in FN, which both frames and facts use */
	ARRAY(uint32_t) written; /* by depth, the stack that was written last; a fact cuts it to the root */
};

void dump_put_escaped(const char *text, FILE *out);

enum { DUMP_LONGEST_NUMBER = 20 };

/* Spells a number at `at`, without a NUL, and returns its end. The bulk of a dump is numbers, and printf()
 * would take most of the time. */
static inline char *dump_spell_number(char *at, uint64_t number, unsigned base)
{
	char *end = at + 1;

	for (uint64_t rest = number; rest >= base; rest /= base)
		end++;
	for (char *digit = end; digit > at; number /= base)
		*--digit = "0123456789abcdef"[number % base];
	return end;
}

/* Likewise, for a decimal number that may have a minus sign. */
static inline char *dump_spell_signed(char *at, int64_t number)
{
	*at = '-';
	return dump_spell_number(at + (number < 0), (uint64_t)llabs(number), 10);
}

static inline void dump_put_number(const char *before, int64_t number, unsigned base, FILE *out)
{
	char digits[DUMP_LONGEST_NUMBER];
	const char *end = dump_spell_number(digits, (uint64_t)number, base);

	while (*before)
		putc_unlocked(*before++, out);
	for (const char *at = digits; at < end; at++)
		putc_unlocked(*at, out);
}

/* Writes a decimal number that may have a minus sign. */
static inline void dump_put_signed(const char *before, int64_t number, FILE *out)
{
	fputs_unlocked(before, out);
	dump_put_number(number < 0 ? "-" : "", llabs(number), 10, out);
}

/* A fact is begun, given its fields or value, and ended. */
void dump_begin_fact(struct dump_text *dump, const char *key);
void dump_put_fields(struct dump_text *dump, const void *record, const struct field *fields);
void dump_put_text_field(struct dump_text *dump, const char *name,
			 const char *text); /* after another field */
void dump_end_fact(struct dump_text *dump);

/* These write a whole fact. */
void dump_put_fact(struct dump_text *dump, const char *key, const void *record, const struct field *fields);
void dump_put_plain_fact(struct dump_text *dump, const char *key, const char *value);

/* Writes the column's rank-costs facts, which hold the flat profiles of summed ranks. `frames` lists the
 * frames that the dump describes, in the order of their index. */
int merged_ranks_put(struct dump_text *dump, const struct profile *profile, const struct column *column,
		     const uint32_t *frames, uint32_t frame_count, struct error *err);

/* Writes the mpi-peers facts. */
void merged_pairs_put(struct dump_text *dump, const struct rank_pairs *pairs);

/* Writes the function and names-unread facts. `file_ids` gives the F id of each object, which must be
 * defined. */
void merged_functions_put(struct dump_text *text, const struct profile *profile, const uint32_t *file_ids);

#endif
