/* hash.h - 64-bit hashes. Addresses and the names of exported files hold hash_text(), which is FNV-1a, so it
 * may never change. */
#ifndef NAVIGATOR_BASE_HASH_H
#define NAVIGATOR_BASE_HASH_H

#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* The terminating zero is hashed too, so that a sequence of texts is unambiguous. */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
	do
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	while (*text++);
	return hash;
}

/* Continues a hash with one number. This is a round of SplitMix64, so each bit of the number affects all of
 * the result. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	hash += word + 0x9e3779b97f4a7c15U;
	hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9U;
	hash = (hash ^ hash >> 27) * 0x94d049bb133111ebU;
	return hash ^ hash >> 31;
}

#endif
