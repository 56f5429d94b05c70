/* packed_list.c - a record is one byte with a bit for each word that has changed, and then the differences.
 * The first record of a run counts from zeroes. */
#include "analyse/base/packed_list.h"

#include "analyse/base/varint.h"

enum { STARTS_RUN = 1 << PACKED_MOST_WORDS, LONGEST_RECORD = 1 + PACKED_MOST_WORDS * VARINT_MAX_BYTES };

void packed_list_add(struct packed_list *list, const void *record, size_t size)
{
	uint64_t words[PACKED_MOST_WORDS] = { 0 };
	const uint32_t start = list->bytes.count;
	unsigned flags = 0;

	memcpy(words, record, size);
	if (!list->runs.count || words[0] != list->last[0]) {
		*array_push(&list->runs) = (struct packed_run){ (int64_t)words[0], start };
		memset(list->last, 0, sizeof(list->last));
		flags = STARTS_RUN;
	}
	array_extend(&list->bytes, (size_t)start + LONGEST_RECORD);
	unsigned char *at = list->bytes.items + start + 1;
	for (size_t i = 0; i < size / sizeof(*words); i++)
		if (words[i] != list->last[i]) {
			at = varint_put(at, varint_from_signed((int64_t)(words[i] - list->last[i])));
			list->last[i] = words[i];
			flags |= 1U << i;
		}
	list->bytes.items[start] = (unsigned char)flags;
	list->bytes.count = (uint32_t)(at - list->bytes.items);
}

void packed_list_free(struct packed_list *list)
{
	array_free(&list->bytes);
	array_free(&list->runs);
}

struct packed_cursor packed_list_all(const struct packed_list *list)
{
	return (struct packed_cursor){ .at = list->bytes.items, .end = array_end(&list->bytes) };
}

struct packed_cursor packed_list_run(const struct packed_list *list, uint32_t run)
{
	const uint32_t end = run + 1 < list->runs.count ? list->runs.items[run + 1].start : list->bytes.count;

	return (struct packed_cursor){ .at = list->bytes.items + list->runs.items[run].start,
				       .end = list->bytes.items + end };
}

bool packed_next(struct packed_cursor *cursor, void *record, size_t size)
{
	if (cursor->at == cursor->end)
		return false;
	const unsigned flags = *cursor->at++;

	if (flags & STARTS_RUN)
		memset(cursor->words, 0, sizeof(cursor->words));
	for (unsigned left = flags % STARTS_RUN; left; left &= left - 1)
		cursor->words[__builtin_ctz(left)] +=
			(uint64_t)varint_to_signed(varint_take_whole(&cursor->at));
	memcpy(record, cursor->words, size);
	return true;
}
