/* blocks.c - the rare cases of the table of live blocks: growth, large sizes, ranges and resets. */
#include "lib/modes/heap/blocks.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"

#include <string.h>

/* A leaf's buckets are followed by a "mark", one bit, for each stretch of STRETCH_BYTES. It is set if a block
 * of ENTRY_LARGE bytes or more may start there. Smaller blocks reach no further than the next stretch. */
enum {
	STRETCH_BYTES = ENTRY_LARGE + 1,
	MARK_WORDS = (BUCKET_BYTES / 64 << LEAF_BITS) / STRETCH_BYTES,
	LEAF_BYTES = (sizeof(struct lock) << LEAF_BITS) + MARK_WORDS * sizeof(uint64_t),
};

HOT_DATA struct lock *_Atomic *blocks_leaves;
static _Atomic uint64_t largest;

/* The free lists of hash tables, one for each size. A list is linked through the first word of each table,
 * and its head is the payload of the lock. */
static struct {
	_Alignas(64) struct lock head;
} spare[MAX_ORDER + 1];

static size_t group_count(uint64_t word)
{
	return (size_t)1 << word_order(word) >> 1;
}

static uint64_t word_of_order(unsigned order)
{
	return order * (UINT64_C(1) << WORD_ORDER_SHIFT);
}

/* Returns the word of an empty table, or 0. */
static uint64_t take_table(unsigned order)
{
	const size_t bytes = sizeof(struct block_group) << (order - 1);
	uint64_t *table = NULL, first;

	if (load_relaxed(&spare[order].head.word) && lock_take_with(&spare[order].head, &first)) {
		table = (uint64_t *)first;
		lock_release_with(&spare[order].head, table ? *table : 0);
	}
	table = table ? memset(table, 0, bytes) : arena_take(bytes);
	return table ? (uintptr_t)table | word_of_order(order) : 0;
}

/* Puts the table of `word` on its free list. The bucket must already have stopped pointing to it. */
static void retire_table(uint64_t word)
{
	struct lock *head = &spare[word_order(word)].head;
	uint64_t *table = (uint64_t *)word_table(word), first;

	if (table && lock_take_with(head, &first)) {
		*table = first;
		lock_release_with(head, (uintptr_t)table);
	}
}

bool blocks_start(void)
{
	blocks_leaves = pages_map(LEAF_COUNT * sizeof(*blocks_leaves));
	return blocks_leaves;
}

struct lock *blocks_add_leaf(uintptr_t address)
{
	struct lock *leaf = pages_map(LEAF_BYTES), *none = NULL;
	size_t index = (address >> (BUCKET_BITS + LEAF_BITS)) % LEAF_COUNT;

	if (leaf && !atomic_compare_exchange_strong(&blocks_leaves[index], &none, leaf))
		pages_unmap(leaf, LEAF_BYTES);
	return blocks_bucket(address);
}

/* The word that has a stretch's mark, or NULL if there is no leaf. */
static _Atomic uint64_t *marks_of(uintptr_t stretch)
{
	struct lock *leaf = load_acquire(&blocks_leaves[stretch / 64 / MARK_WORDS % LEAF_COUNT]);

	return leaf ? &leaf[((size_t)1 << LEAF_BITS) + stretch / 64 % MARK_WORDS].word : NULL;
}

static uint64_t mark_of(uintptr_t stretch)
{
	return UINT64_C(1) << stretch % 64;
}

static size_t next_group(uint64_t word, size_t index)
{
	return (index + 1) & (group_count(word) - 1);
}

static bool is_full(const struct block_group *group)
{
	return arch_find_key(group->keys, 0) == ARCH_KEYS;
}

/* A signal handler that leaves a hook by longjmp() may leave an entry that the word does not count. So the
 * count alone does not show that there is room, and no search relies on meeting a free entry. */
static bool has_room(uint64_t word, unsigned entries)
{
	unsigned found = 0;

	for (size_t index = 0; index < group_count(word) && found < entries; index++)
		for (unsigned i = 0; i < ARCH_KEYS; i++)
			found += !word_table(word)[index].keys[i];
	return found >= entries && blocks_have_room(word, entries);
}

/* Adds an entry to a table that has room, and returns the bucket's new word. */
INLINE uint64_t put(uint64_t word, uint16_t key, uint64_t value)
{
	struct block_group *table = word_table(word);
	size_t index = blocks_home(word, key);

	while (unlikely(is_full(&table[index])))
		index = next_group(word, index);
	group_set(&table[index], arch_find_key(table[index].keys, 0), key, value);
	return word + WORD_ONE_ENTRY;
}

struct place {
	struct block_group *group; /* null if there is no such entry */
	unsigned i;
};

static struct place find(uint64_t word, uint16_t key)
{
	for (size_t index = blocks_home(word, key), left = word_count(word) ? group_count(word) : 0; left--;
	     index = next_group(word, index)) {
		const struct place place = { word_table(word) + index,
					     arch_find_key(word_table(word)[index].keys, key) };

		if (place.i < ARCH_KEYS)
			return place;
		if (!is_full(place.group))
			break;
	}
	return (struct place){ 0 };
}

/* An entry that has been passed on from the full group at `gap`, or from one before it. */
static struct place find_passed_on(uint64_t word, size_t gap)
{
	const size_t mask = group_count(word) - 1;

	for (size_t index = next_group(word, gap); index != gap; index = next_group(word, index)) {
		struct block_group *group = word_table(word) + index;
		unsigned passed = 0;

		for (unsigned i = 0; i < ARCH_KEYS; i++)
			passed |= (unsigned)((group->keys[i] != 0) &
					     (((index - blocks_home(word, group->keys[i])) & mask) >=
					      ((index - gap) & mask)))
				  << i;
		if (passed || !is_full(group))
			return (struct place){ passed ? group : NULL,
					       (unsigned)__builtin_ctz(passed | 1U << ARCH_KEYS) };
	}
	return (struct place){ 0 };
}

/* Removes the entry that has `key` and returns its value, or returns 0 if there is none. Entries that were
 * passed on move back, since a search ends at the first group that is not full. */
static uint64_t take(uint64_t *word, uint16_t key)
{
	struct place gap = find(*word, key);

	if (!gap.group)
		return 0;

	const uint64_t value = group_value(gap.group, gap.i);

	for (struct place later;
	     is_full(gap.group) &&
	     (later = find_passed_on(*word, (size_t)(gap.group - word_table(*word)))).group;
	     gap = later)
		group_set(gap.group, gap.i, later.group->keys[later.i], group_value(later.group, later.i));
	gap.group->keys[gap.i] = 0;
	*word -= WORD_ONE_ENTRY;
	return value;
}

/* Removes a block. Its record is 0 if there is none. */
static struct block take_block(uint64_t *word, uintptr_t address)
{
	struct block block = blocks_unpack(take(word, blocks_key(address)));

	if (block.size == ENTRY_LARGE)
		block.size = take(word, blocks_key(address) | KEY_LARGE_SIZE);
	if (block.size >= BUCKET_BYTES)
		*word &= ~(uint64_t)WORD_SPANS;
	return block;
}

/* A heap mostly fills from its low end, and with like blocks. So a table that outgrows its first two sizes
 * gets the room that the bucket below needs, which saves copying it again and again. */
static unsigned next_order(uint64_t word, uintptr_t address)
{
	const unsigned below = word_order(word) < 2 ? 0 : word_count(blocks_word(address - BUCKET_BYTES));
	unsigned order = word_order(word) + 1;

	while (order < MAX_ORDER && !blocks_have_room(word_of_order(order), below))
		order++;
	return order;
}

/* Returns the word for a larger copy of the table, or `word` itself if there can be none. */
static uint64_t grown(uint64_t word, uintptr_t address)
{
	uint64_t grown = word_order(word) < MAX_ORDER ? take_table(next_order(word, address)) : 0;
	const struct block_group *old = word_table(word);

	if (!grown)
		return word;
	/* Successive entries come from different groups, so that each need not wait for the last one's store.
	 */
	for (unsigned i = 0; i < ARCH_KEYS; i++)
		for (size_t index = 0; index < group_count(word); index++)
			if (old[index].keys[i])
				grown = put(grown, old[index].keys[i], group_value(&old[index], i));
	return grown | (word & WORD_SPANS);
}

bool blocks_add_slowly(struct lock *bucket, uint64_t word, uintptr_t address, struct block block,
		       struct block *stale)
{
	const bool is_large = block.size >= ENTRY_LARGE;
	const uint16_t key = blocks_key(address);
	const struct block found = take_block(&word, address);
	const uint64_t before = word;

	if (found.record)
		*stale = found;
	if (!has_room(word, 1 + is_large))
		word = grown(word, address);

	const bool fits = has_room(word, 1 + is_large);

	if (fits && is_large)
		word = put(word, key | KEY_LARGE_SIZE, block.size);
	if (fits)
		word = put(word, key, blocks_pack(block.record, is_large ? ENTRY_LARGE : block.size)) |
		       (block.size >= BUCKET_BYTES ? WORD_SPANS : 0);
	lock_release_with(bucket, word);
	if (word_table(word) != word_table(before))
		retire_table(before);
	if (is_large) {
		atomic_raise(&largest, block.size);
		*marks_of(address / STRETCH_BYTES) |= mark_of(address / STRETCH_BYTES);
	}
	return fits;
}

/* Unlocks a bucket, and retires its table if that is empty and has more than one group. */
static void release_bucket(struct lock *bucket, uint64_t word)
{
	const bool is_kept = word_count(word) || word_order(word) == 1;

	lock_release_with(bucket, is_kept ? word : 0);
	if (!is_kept)
		retire_table(word);
}

struct block blocks_remove_slowly(struct lock *bucket, uint64_t word, uintptr_t address)
{
	const struct block block = take_block(&word, address);

	release_bucket(bucket, word);
	return block;
}

static size_t capacity(uint64_t word)
{
	return group_count(word) * ARCH_KEYS;
}

/* The address of the entry at `position` in the bucket that starts at `base`, or 0 if it is no block's first
 * entry. */
static uintptr_t address_of(uint64_t word, size_t position, uintptr_t base)
{
	const uint16_t key = word_table(word)[position / ARCH_KEYS].keys[position % ARCH_KEYS];

	return key && !(key & KEY_LARGE_SIZE) ? base + key % BUCKET_BYTES : 0;
}

/* Returns the bucket locked, or NULL if it is empty or its lock is abandoned. */
static struct lock *lock_unless_empty(uintptr_t address, uint64_t *word)
{
	struct lock *bucket = blocks_candidate(address);

	return bucket && lock_take_with(bucket, word) ? bucket : NULL;
}

/* The start of the last block that starts between `low` and `high`, both included, or 0. */
static uintptr_t last_between(uintptr_t low, uintptr_t high)
{
	uintptr_t last = 0;

	for (uintptr_t end = round_up(high + 1, BUCKET_BYTES); !last && end > low; end -= BUCKET_BYTES) {
		uint64_t word;
		struct lock *bucket = lock_unless_empty(end - BUCKET_BYTES, &word);

		if (!bucket)
			continue;
		for (size_t i = 0; i < capacity(word); i++) {
			uintptr_t address = address_of(word, i, end - BUCKET_BYTES);

			last = address > last && address >= low && address <= high ? address : last;
		}
		lock_release_with(bucket, word);
	}
	return last;
}

static uintptr_t last_in(uintptr_t stretch)
{
	return last_between(stretch * STRETCH_BYTES, (stretch + 1) * STRETCH_BYTES - 1);
}

/* A mark is set after its block has been added. So it is cleared before the look that finds it needless. */
static uintptr_t last_in_marked(_Atomic uint64_t *marks, uintptr_t stretch)
{
	uintptr_t last = last_in(stretch);

	if (last)
		return last;
	*marks &= ~mark_of(stretch);
	if ((last = last_in(stretch)))
		*marks |= mark_of(stretch);
	return last;
}

uintptr_t blocks_nearest(uintptr_t address)
{
	uintptr_t end = address / STRETCH_BYTES - (address >= STRETCH_BYTES),
		  reach = largest / STRETCH_BYTES + 1;
	uintptr_t start = last_between(end * STRETCH_BYTES, address), lowest = end > reach ? end - reach : 0;

	while (!start && end > lowest) {
		uintptr_t first = (end - 1) / 64 * 64;
		_Atomic uint64_t *marks = marks_of(first);
		uint64_t below = marks ? load_relaxed(marks) & (2 * mark_of(end - 1) - 1) : 0;

		end = first + (below ? 63 - (unsigned)__builtin_clzll(below) : 0);
		start = below ? last_in_marked(marks, end) : 0;
	}
	return start;
}

void blocks_change(uintptr_t address, uint32_t (*change)(struct block block, void *), void *argument)
{
	uint16_t key = blocks_key(address);
	uint64_t word;
	struct lock *bucket = lock_unless_empty(address, &word);

	if (!bucket)
		return;

	const struct place place = find(word, key);

	if (place.group) {
		struct block packed = blocks_unpack(group_value(place.group, place.i)), block = packed;
		const struct place size =
			block.size == ENTRY_LARGE ? find(word, key | KEY_LARGE_SIZE) : (struct place){ 0 };

		if (size.group)
			block.size = group_value(size.group, size.i);
		group_set(place.group, place.i, key, blocks_pack(change(block, argument), packed.size));
	}
	lock_release_with(bucket, word);
}

void blocks_remove_between(uintptr_t low, uintptr_t high, void (*removed)(struct block block, void *),
			   void *argument)
{
	for (uintptr_t base = low - low % BUCKET_BYTES; base <= high; base += BUCKET_BYTES) {
		uint64_t word;
		struct lock *bucket = lock_unless_empty(base, &word);

		if (!bucket)
			continue;
		/* Later entries move into the slot that is emptied. Those behind a large size may move
		 * further. */
		for (size_t i = 0; i < capacity(word);) {
			uintptr_t address = address_of(word, i, base);

			if (!address || address < low || address > high) {
				i++;
				continue;
			}

			struct block block = take_block(&word, address);

			i = block.size >= ENTRY_LARGE ? 0 : i + !block.record;
			if (block.record)
				removed(block, argument);
		}
		release_bucket(bucket, word);
	}
}

void blocks_reset(bool in_fork)
{
	if (in_fork) {
		pages_clear(blocks_leaves, LEAF_COUNT * sizeof(*blocks_leaves));
		return;
	}
	for (size_t i = 0; i < LEAF_COUNT; i++) {
		struct lock *leaf = load_acquire(&blocks_leaves[i]);
		uint64_t word;

		for (size_t j = 0; leaf && j < 1U << LEAF_BITS; j++) {
			if (load_relaxed(&leaf[j].word) && lock_take_with(&leaf[j], &word)) {
				lock_release(&leaf[j]);
				retire_table(word);
			}
		}
	}
}
