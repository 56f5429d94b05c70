/* lines.c - the three formats are defined in CPython's lnotab_notes.txt and locations.md. */
#include "lib/python/lines.h"

enum { NO_LINE_3_10 = -128, ENTRY_START = 0x80, UNIT_BYTES = 2 };

/* The kinds of entry from 3.11 on. Those below the first stay on their line. */
enum { KIND_ADDS_0 = 10, KIND_ADDS_2 = 12, KIND_NO_COLUMNS = 13, KIND_LONG = 14 };

/* Six bits to a byte, the low ones first, and then the lowest bit is the sign. */
static int64_t signed_varint(const uint8_t *table, size_t at, size_t size)
{
	int64_t value = 0;

	for (unsigned shift = 0; at < size && shift < 36; shift += 6) {
		value |= (int64_t)(table[at] & 63) << shift;
		if (!(table[at++] & 64))
			break;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

static struct line_cursor pass_location(const uint8_t *table, size_t size, struct line_cursor cursor)
{
	unsigned first = table[cursor.at++], kind = first >> 3 & 15;

	cursor.offset += (int64_t)((first & 7) + 1) * UNIT_BYTES;
	if (kind >= KIND_ADDS_0 && kind <= KIND_ADDS_2)
		cursor.line += kind - KIND_ADDS_0;
	else if (kind == KIND_NO_COLUMNS || kind == KIND_LONG)
		cursor.line += signed_varint(table, cursor.at, size);
	while (cursor.at < size && !(table[cursor.at] & ENTRY_START))
		cursor.at++;
	return cursor;
}

static struct line_cursor pass_pair(enum python_line_format format, const uint8_t *table, size_t size,
				    struct line_cursor cursor)
{
	// NOLINTNEXTLINE(bugprone-signed-char-misuse)
	int step = cursor.at + 1 < size ? (int8_t)table[cursor.at + 1] : 0;

	return (struct line_cursor){ cursor.at + 2, cursor.offset + table[cursor.at],
				     cursor.line +
					     (format == LINES_3_10 && step == NO_LINE_3_10 ? 0 : step) };
}

int64_t lines_find(enum python_line_format format, const uint8_t *table, size_t size, int64_t offset,
		   struct line_cursor *cursor)
{
	while (cursor->at < size) {
		struct line_cursor next = format == LINES_3_11 ? pass_location(table, size, *cursor)
							       : pass_pair(format, table, size, *cursor);

		/* Before 3.10, an entry's step in the line comes after its instructions. */
		if (next.offset > offset)
			return format == LINES_3_8 ? cursor->line : next.line;
		*cursor = next;
	}
	return cursor->line;
}
