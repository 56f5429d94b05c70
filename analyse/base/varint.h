/* varint.h - numbers in seven bits per byte, the lowest first, as in protocol buffers and ipp-trace(5). */
#ifndef ANALYSE_BASE_VARINT_H
#define ANALYSE_BASE_VARINT_H

#include <stdbool.h>
#include <stdint.h>

#define VARINT_MAX_BYTES 10

/* Writes the number at `at`, which needs room for VARINT_MAX_BYTES, and returns its end. */
static inline unsigned char *varint_put(unsigned char *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (unsigned char)(number | 0x80);
	*at = (unsigned char)number;
	return at + 1;
}

/* Reads the number at *at and moves *at past it; bits beyond the 64th are dropped. Returns false if the
 * number does not end before `end`, or within VARINT_MAX_BYTES. */
static inline bool varint_take(const unsigned char **at, const unsigned char *end, uint64_t *number)
{
	*number = 0;
	for (unsigned shift = 0; shift < 64 && *at < end; shift += 7) {
		*number |= (uint64_t)(**at & 0x7f) << shift;
		if (*(*at)++ < 0x80)
			return true;
	}
	return false;
}

/* Like varint_take(), for a number that varint_put() is known to have written. */
static inline uint64_t varint_take_whole(const unsigned char **at)
{
	uint64_t number = 0;

	for (unsigned shift = 0;; shift += 7) {
		const unsigned char byte = *(*at)++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
}

/* These move the sign to the lowest bit and back, so that a small negative number is short too. */
static inline uint64_t varint_from_signed(int64_t number)
{
	return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

static inline int64_t varint_to_signed(uint64_t number)
{
	return (int64_t)(number >> 1 ^ -(number & 1));
}

#endif
