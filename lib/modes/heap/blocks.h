/* blocks.h - the table of live blocks, which maps an address to its size and record. It lies outside the
 * blocks, so the host's allocator sees unchanged requests.
 *
 * Each 16 KiB of addresses is a bucket. A bucket is one word, which is both a lock and a pointer to a small
 * hash table of 8-byte entries. Threads with separate malloc arenas never share a bucket. Neighbouring blocks
 * have neighbouring entries, which keeps the table in the cache about as well as the heap itself. Any thread
 * may call. Signal-safe. */
#ifndef LIB_MODES_HEAP_BLOCKS_H
#define LIB_MODES_HEAP_BLOCKS_H

#include "lib/base/lock.h"
#include "lib/base/pool.h"

struct block {
	uint64_t size; /* below 2^48 */
	uint32_t record;
};

enum {
	BUCKET_BITS = 14,
	LEAF_BITS = 17,
	/* Leaves cover 48 bits and BLOCKS_PIECE. Higher bits are tags, or are addresses that mmap() gives out
	 * only on request. */
	LEAF_COUNT = 1 << 18,

	/* A bucket's word holds, from the low bits up: the lock, the table's address, the number of entries
	 * in use, and the binary logarithm of the capacity. */
	WORD_COUNT_SHIFT = 48,
	WORD_LOG_SHIFT = 60,
	MAX_TABLE_LOG = 12,

	/* An entry holds, from the low bits up: the key, which is the offset in the bucket with two flags,
	 * the record, and the size. A size that does not fit is ENTRY_LARGE, and a second entry has the real
	 * one. */
	KEY_IN_USE = 0x8000,
	KEY_LARGE_SIZE = 0x4000,
	ENTRY_RECORD_SHIFT = 16,
	ENTRY_SIZE_SHIFT = ENTRY_RECORD_SHIFT + POOL_ID_BITS,
	ENTRY_LARGE = (1 << (64 - ENTRY_SIZE_SHIFT)) - 1,
};

#define WORD_ONE_ENTRY (UINT64_C(1) << WORD_COUNT_SHIFT)

/* The pieces of pools are filed with this bit in their addresses, since one may begin where its block does.
 */
#define BLOCKS_PIECE (UINT64_C(1) << 48)

extern HIDDEN struct lock *_Atomic *blocks_leaves;

/* Returns false if there is no memory. No other function may then be called. */
bool blocks_start(void);

/* Empties the table. The child of a fork only drops the leaves, so that their pages are not copied. */
void blocks_reset(bool in_fork);

/* Maps the array of buckets that covers `address`. Returns its bucket, or NULL if there is no memory. */
RARE struct lock *blocks_add_leaf(uintptr_t address);

/* The slow paths of blocks_add() and blocks_remove(). Each is given a locked bucket and unlocks it.
 * blocks_add_slowly() returns false if there is no room. */
bool blocks_add_slowly(struct lock *bucket, uint64_t word, uintptr_t address, struct block block,
		       struct block *stale);
void blocks_finish_removal(struct lock *bucket, uint64_t word, uint16_t key, struct block *block);

/* The start of the only block that can hold `address`, or 0. */
uintptr_t blocks_nearest(uintptr_t address);

/* If a block starts at `address`, calls change() with its bucket locked, and keeps the record that this
 * returns. */
void blocks_change(uintptr_t address, uint32_t (*change)(struct block block, void *), void *argument);

/* Removes the blocks that start between `low` and `high`. It calls removed() for each, with its bucket
 * locked. */
void blocks_remove_between(uintptr_t low, uintptr_t high, void (*removed)(struct block block, void *),
			   void *argument);

INLINE struct lock *blocks_bucket(uintptr_t address)
{
	struct lock *leaf = load_acquire(&blocks_leaves[(address >> (BUCKET_BITS + LEAF_BITS)) % LEAF_COUNT]);

	return likely(leaf) ? &leaf[(address >> BUCKET_BITS) % (1U << LEAF_BITS)] : NULL;
}

INLINE uint64_t *word_table(uint64_t word)
{
	return (uint64_t *)(word & (WORD_ONE_ENTRY - 1));
}

INLINE unsigned word_count(uint64_t word)
{
	return (word >> WORD_COUNT_SHIFT) & 0xfff;
}

INLINE unsigned word_log(uint64_t word)
{
	return (unsigned)(word >> WORD_LOG_SHIFT);
}

INLINE uint16_t blocks_key(uintptr_t address)
{
	return (uint16_t)(address % (1U << BUCKET_BITS) | KEY_IN_USE);
}

/* The slot at which the search for `key` begins, in a table of 2^log slots. */
INLINE unsigned blocks_home(uint16_t key, unsigned log)
{
	return key * (uint32_t)(GOLDEN_RATIO >> 36) >> (32 - log);
}

INLINE void blocks_prefetch(uintptr_t address)
{
	const struct lock *bucket = blocks_bucket(address);
	uint64_t word = likely(bucket) ? load_relaxed(&bucket->word) : 0;

	__builtin_prefetch(word_table(word) +
				   (word_log(word) ? blocks_home(blocks_key(address), word_log(word)) : 0),
			   1);
}

/* The slot that has `key`, or the empty one where it belongs. The bucket must have a table. */
INLINE unsigned blocks_probe(uint64_t word, uint16_t key)
{
	const uint64_t *table = word_table(word);
	unsigned i = blocks_home(key, word_log(word));

	while (table[i] && (uint16_t)table[i] != key)
		i = (i + 1) & ((1U << word_log(word)) - 1);
	return i;
}

/* Empties slot `gap` and moves later entries back, so that linear probing needs no tombstones. */
INLINE void blocks_vacate(uint64_t word, unsigned gap)
{
	uint64_t *table = word_table(word);
	unsigned log = word_log(word), mask = (1U << log) - 1;

	for (unsigned i = (gap + 1) & mask; table[i]; i = (i + 1) & mask) {
		if (((i - blocks_home((uint16_t)table[i], log)) & mask) >= ((i - gap) & mask)) {
			table[gap] = table[i];
			gap = i;
		}
	}
	table[gap] = 0;
}

INLINE uint64_t blocks_entry(uint16_t key, uint32_t record, uint64_t size)
{
	return key | (uint64_t)record << ENTRY_RECORD_SHIFT | size << ENTRY_SIZE_SHIFT;
}

INLINE struct block blocks_unpack(uint64_t entry)
{
	return (struct block){ entry >> ENTRY_SIZE_SHIFT,
			       (entry >> ENTRY_RECORD_SHIFT) % (1U << POOL_ID_BITS) };
}

INLINE bool blocks_have_room(uint64_t word, unsigned entries)
{
	return 4 * (word_count(word) + entries) <= 3U << word_log(word);
}

/* Adds a block. Returns false if there is no memory or the bucket's lock is abandoned. If the table still has
 * a block at that address, because it was freed through a function without a hook, that block is stored in
 * *stale. Otherwise *stale is left alone. */
INLINE bool blocks_add(uintptr_t address, struct block block, struct block *stale)
{
	struct lock *bucket = blocks_bucket(address);
	uint16_t key = blocks_key(address);
	uint64_t word;

	if (unlikely(!bucket && !(bucket = blocks_add_leaf(address))) ||
	    unlikely(!lock_take_with(bucket, &word)))
		return false;
	if (likely(blocks_have_room(word, 1) && block.size < ENTRY_LARGE)) {
		uint64_t *slot = &word_table(word)[blocks_probe(word, key)];

		if (likely(!*slot)) {
			*slot = blocks_entry(key, block.record, block.size);
			lock_release_with(bucket, word + WORD_ONE_ENTRY);
			return true;
		}
	}
	return blocks_add_slowly(bucket, word, address, block, stale);
}

/* The bucket of `address`, or NULL if that bucket is empty. Takes no lock. */
INLINE struct lock *blocks_candidate(uintptr_t address)
{
	struct lock *bucket = blocks_bucket(address);

	return bucket && word_count(load_relaxed(&bucket->word)) ? bucket : NULL;
}

/* Removes a block and returns it. Its record is 0 if the block is not known. If the record is 0 and the size
 * is not, the bucket's lock was abandoned and the table could not be searched. */
INLINE struct block blocks_remove(struct lock *bucket, uintptr_t address)
{
	uint16_t key = blocks_key(address);
	uint64_t word;

	if (unlikely(!lock_take_with(bucket, &word)))
		return (struct block){ .size = 1 };

	unsigned i = word_count(word) ? blocks_probe(word, key) : 0;
	uint64_t entry = word_count(word) ? word_table(word)[i] : 0;
	struct block block = blocks_unpack(entry);

	if (likely(entry)) {
		blocks_vacate(word, i);
		word -= WORD_ONE_ENTRY;
		if (unlikely(block.size == ENTRY_LARGE || (!word_count(word) && word_log(word) > 3))) {
			struct block whole = block;

			blocks_finish_removal(bucket, word, key, &whole);
			return whole;
		}
	}
	lock_release_with(bucket, word);
	return block;
}

#endif
