/* base.h - small definitions that the whole library uses. */
#ifndef LIB_BASE_BASE_H
#define LIB_BASE_BASE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden"))) /* on shared variables: no load from the GOT */
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define USED __attribute__((used)) /* on what only assembly refers to */
#define RARE __attribute__((noinline, cold))
/* On the variables that every allocation reads, so that they share a page and a few cache lines. */
#define HOT_DATA __attribute__((section(".data.hot")))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Thread-local variables use the initial-exec model, since the dynamic models may call malloc() on first
 * use. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define load_acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define store_release(object, value) atomic_store_explicit(object, value, memory_order_release)

#define NS_PER_SECOND UINT64_C(1000000000)
#define NS_PER_MS UINT64_C(1000000)
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15) /* 2^64 divided by it; its multiples spread evenly */

INLINE uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

INLINE uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

INLINE uint64_t at_least_zero(int64_t number)
{
	return number > 0 ? (uint64_t)number : 0;
}

INLINE uint64_t magnitude(int64_t number)
{
	return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* `unit` must be a power of two. */
INLINE uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
	return (value + unit - 1) & ~(unit - 1);
}

/* Raises *maximum to `value` if it is lower. Returns what it was before. */
INLINE uint64_t atomic_raise(_Atomic uint64_t *maximum, uint64_t value)
{
	uint64_t old = load_relaxed(maximum);

	while (old < value && !atomic_compare_exchange_weak(maximum, &old, value))
		continue;
	return old;
}

INLINE uint64_t hash_mix(uint64_t value)
{
	value *= GOLDEN_RATIO;
	value ^= value >> 32;
	value *= GOLDEN_RATIO;
	return value ^ value >> 32;
}

static inline uint64_t hash_bytes(const void *data, size_t size)
{
	const uint8_t *byte = data, *end = byte + size;
	uint64_t hash = size, word;

	for (; end - byte >= (ptrdiff_t)sizeof(word); byte += sizeof(word)) {
		__builtin_memcpy(&word, byte, sizeof(word));
		hash = ((hash ^ hash >> 32) + word) * GOLDEN_RATIO;
	}
	for (; byte < end; byte++)
		hash = ((hash ^ hash >> 32) + *byte) * GOLDEN_RATIO;
	return hash_mix(hash);
}

INLINE uint64_t hash_text(const char *text)
{
	return text ? hash_bytes(text, __builtin_strlen(text)) : 0;
}

#endif
