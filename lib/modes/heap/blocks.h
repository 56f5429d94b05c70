/* blocks.h - the table of live blocks, which maps an address to its size and record. It lies outside the
 * blocks, so the host's allocator sees unchanged requests.
 *
 * Each 16 KiB of addresses is a bucket. A bucket is one word, which is both a lock and a pointer to a small
 * hash table. Threads with separate malloc arenas never share a bucket. Neighbouring blocks have neighbouring
 * entries, which keeps the table in the cache about as well as the heap itself.
 *
 * The hash chooses a group of eight entries in one cache line, whose keys are compared at once. Only a full
 * group passes an entry on to the next, so a search seldom has a branch to mispredict. Any thread may call.
 * Signal-safe. */
#ifndef LIB_MODES_HEAP_BLOCKS_H
#define LIB_MODES_HEAP_BLOCKS_H

#include "lib/base/arch_keys.h"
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

	BUCKET_BYTES = 1 << BUCKET_BITS,

	/* A bucket's word holds, from the low bits up: the lock, WORD_SPANS, the table's address, the number
	 * of entries in use, and the table's order. A table has 2^(order - 1) groups, and order 0 means none.
	 */
	WORD_SPANS = LOCK_BITS + 1, /* a block of BUCKET_BYTES or more starts in the bucket */
	WORD_COUNT_SHIFT = 48,
	WORD_ORDER_SHIFT = 60,
	MAX_ORDER = 11,

	/* An entry's key is the offset in the bucket, with two flags. Its 48-bit value holds the record, and
	 * above that the size. A size that does not fit is ENTRY_LARGE, and a second entry has the real one.
	 */
	KEY_IN_USE = 0x8000,
	KEY_LARGE_SIZE = 0x4000,
	ENTRY_LARGE = (1 << (48 - POOL_ID_BITS)) - 1,
};

/* A key of 0 marks a free entry. */
struct block_group {
	arch_keys keys;
	uint32_t low[ARCH_KEYS];
	uint16_t high[ARCH_KEYS];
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

/* The slow paths of blocks_add() and blocks_remove(). Each is given a locked bucket and unlocks it. */
bool blocks_add_slowly(struct lock *bucket, uint64_t word, uintptr_t address, struct block block,
		       struct block *stale);
struct block blocks_remove_slowly(struct lock *bucket, uint64_t word, uintptr_t address);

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

INLINE struct block_group *word_table(uint64_t word)
{
	return (struct block_group *)(word & (WORD_ONE_ENTRY - sizeof(struct block_group)));
}

INLINE unsigned word_count(uint64_t word)
{
	return (word >> WORD_COUNT_SHIFT) & 0xfff;
}

INLINE unsigned word_order(uint64_t word)
{
	return (unsigned)(word >> WORD_ORDER_SHIFT);
}

INLINE uint16_t blocks_key(uintptr_t address)
{
	return (uint16_t)(address % BUCKET_BYTES | KEY_IN_USE);
}

/* The index of the group at which the search for `key` begins. */
INLINE size_t blocks_home(uint64_t word, uint16_t key)
{
	return (uint64_t)(key * (uint32_t)(GOLDEN_RATIO >> 36)) << word_order(word) >> 33;
}

/* The word of the bucket of `address`, or 0. This and blocks_prefetch() take no lock. */
INLINE uint64_t blocks_word(uintptr_t address)
{
	const struct lock *bucket = blocks_bucket(address);

	return likely(bucket) ? load_relaxed(&bucket->word) : 0;
}

INLINE void blocks_prefetch(uintptr_t address)
{
	const uint64_t word = blocks_word(address);

	__builtin_prefetch(word_table(word) + blocks_home(word, blocks_key(address)), 1);
}

INLINE uint64_t group_value(const struct block_group *group, unsigned i)
{
	return group->low[i] | (uint64_t)group->high[i] << 32;
}

INLINE void group_set(struct block_group *group, unsigned i, uint16_t key, uint64_t value)
{
	group->low[i] = (uint32_t)value;
	group->high[i] = (uint16_t)(value >> 32);
	atomic_signal_fence(memory_order_release);
	group->keys[i] = key;
}

INLINE uint64_t blocks_pack(uint32_t record, uint64_t size)
{
	return record | size << POOL_ID_BITS;
}

INLINE struct block blocks_unpack(uint64_t value)
{
	return (struct block){ value >> POOL_ID_BITS, value % (1U << POOL_ID_BITS) };
}

/* A table is filled to about five eighths, so that few groups are full and one always has a free entry. */
INLINE bool blocks_have_room(uint64_t word, unsigned entries)
{
	static const uint16_t most[16] = { 0, 7, 12, 22, 42, 80, 160, 320, 640, 1280, 2560, 4095 };

	return word_count(word) + entries <= most[word_order(word)];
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
	if (likely(blocks_have_room(word, 1) && block.size < BUCKET_BYTES)) {
		struct block_group *group = word_table(word) + blocks_home(word, key);
		const unsigned i = arch_find_key(group->keys, 0);

		if (likely(i < ARCH_KEYS && arch_find_key(group->keys, key) == ARCH_KEYS)) {
			group_set(group, i, key, blocks_pack(block.record, block.size));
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
	if (likely(word_count(word) >
		   (word_order(word) > 1))) { /* an empty table is kept only if it is small */
		struct block_group *group = word_table(word) + blocks_home(word, key);
		const unsigned i = arch_find_key(group->keys, key);
		const struct block block = blocks_unpack(group_value(group, i % ARCH_KEYS));

		if (likely(i < ARCH_KEYS && block.size < BUCKET_BYTES &&
			   arch_find_key(group->keys, 0) < ARCH_KEYS)) {
			group->keys[i] = 0;
			lock_release_with(bucket, word - WORD_ONE_ENTRY);
			return block;
		}
	}
	return blocks_remove_slowly(bucket, word, address);
}

#endif
