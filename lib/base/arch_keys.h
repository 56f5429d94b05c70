/* arch_keys.h - searches eight 16-bit keys at once, without a branch. */
#ifndef LIB_BASE_ARCH_KEYS_H
#define LIB_BASE_ARCH_KEYS_H

#include "lib/base/base.h"

enum { ARCH_KEYS = 8 };

typedef uint16_t arch_keys __attribute__((vector_size(ARCH_KEYS * sizeof(uint16_t))));

/* The index of the first of `keys` that equals `key`, or ARCH_KEYS if none does. */
INLINE unsigned arch_find_key(arch_keys keys, uint16_t key)
{
#ifdef __x86_64__
	typedef char bytes __attribute__((vector_size(sizeof(keys))));
	const int equal = __builtin_ia32_pmovmskb128((bytes)(keys == key));

	return (unsigned)__builtin_ctz((unsigned)equal | 1U << sizeof(keys)) / sizeof(key);
#else
	typedef uint64_t halves __attribute__((vector_size(sizeof(keys))));
	const halves equal = (halves)(keys == key);
	const unsigned low = equal[0] ? (unsigned)__builtin_ctzll(equal[0]) : 64,
		       high = equal[1] ? (unsigned)__builtin_ctzll(equal[1]) : 64;

	return (low + (equal[0] ? 0 : high)) / 16;
#endif
}

#endif
