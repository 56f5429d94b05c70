/* signing.c - scans the call frame instructions of one frame description entry. */
#include "lib/private/signing.h"

#include <string.h>

enum {
	FDE_HEAD_BYTES = 16, /* the length, the CIE pointer, and the range as two 32-bit numbers */
	NEGATE_RA_STATE = 0x2d,
	OFFSET = 2, /* DW_CFA_offset, one of three instructions that lie in the top two bits */
};

/* The operands of the other instructions, from DWARF 5, section 6.4.2. `u` is a LEB128 number, `b` is a block
 * that follows its length, and a digit stands for so many bytes. */
static const char *const operands[0x30] = {
	[0x00] = "",   [0x01] = "4",  [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "uu",
	[0x06] = "u",  [0x07] = "u",  [0x08] = "u",  [0x09] = "uu", [0x0a] = "",   [0x0b] = "",
	[0x0c] = "uu", [0x0d] = "u",  [0x0e] = "u",  [0x0f] = "b",  [0x10] = "ub", [0x11] = "uu",
	[0x12] = "uu", [0x13] = "u",  [0x14] = "uu", [0x15] = "uu", [0x16] = "ub", [NEGATE_RA_STATE] = "",
	[0x2e] = "u",  [0x2f] = "uu",
};

static size_t skip(const uint8_t *bytes, size_t at, size_t end, const char *kinds)
{
	for (; *kinds; kinds++) {
		uint32_t number = 0;

		if (*kinds != 'u' && *kinds != 'b') {
			at += (size_t)(*kinds - '0');
			continue;
		}
		for (unsigned shift = 0; at < end; shift += 7) {
			number |= shift < 28 ? (bytes[at] & 0x7fU) << shift : 0;
			if (bytes[at++] < 0x80)
				break;
		}
		at += *kinds == 'b' ? number : 0;
	}
	return at;
}

void signing_find(struct signing *signing, const struct image *image, uintptr_t fde)
{
	const uint8_t *bytes = (const uint8_t *)fde;
	size_t readable = image_readable(image, fde);
	uint32_t length;

	signing->start = fde;
	signing->count = 0;
	if (readable < FDE_HEAD_BYTES)
		return;
	memcpy(&length, bytes, sizeof(length));

	size_t end = sizeof(length) + length <= readable ? sizeof(length) + length : 0;

	for (size_t at = skip(bytes, FDE_HEAD_BYTES, end, "b");
	     at < end && signing->count < SIGNING_MAX_ENTRIES;) {
		uint8_t code = bytes[at];
		const char *kinds = code >> 6                ? (code >> 6 == OFFSET ? "u" : "")
				    : code < COUNT(operands) ? operands[code]
							     : NULL;

		if (!kinds)
			return;
		if (code == NEGATE_RA_STATE)
			signing->offsets[signing->count++] = (uint32_t)at;
		at = skip(bytes, at + 1, end, kinds);
	}
}

void signing_hide(const struct signing *signing, uintptr_t address, void *word)
{
	for (uint32_t i = 0; i < signing->count; i++) {
		uintptr_t byte = signing->start + signing->offsets[i] - address;

		if (byte < sizeof(uintptr_t))
			((uint8_t *)word)[byte] = 0;
	}
}
