/* hash.h - 64-bit FNV-1a. Addresses and the names of exported files hold it, so it may never change. */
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

#endif
