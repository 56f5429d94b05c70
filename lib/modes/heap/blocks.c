/* blocks.c - the rare cases of the table of live blocks: growth, large sizes, ranges and resets. */
#include "lib/modes/heap/blocks.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"

#include <string.h>

/* A leaf's buckets are followed by a "mark", one bit, for each stretch of STRETCH_BYTES. It is set if a block
 * of ENTRY_LARGE bytes or more may start there. Smaller blocks reach no further than the next stretch. */
enum {
	MIN_TABLE_LOG = 2,
	BUCKET_BYTES = 1 << BUCKET_BITS,
	STRETCH_BYTES = ENTRY_LARGE + 1,
	MARK_WORDS = (BUCKET_BYTES / 64 << LEAF_BITS) / STRETCH_BYTES,
	LEAF_BYTES = (sizeof(struct lock) << LEAF_BITS) + MARK_WORDS * sizeof(uint64_t),
};

struct lock *_Atomic *blocks_leaves;
static _Atomic uint64_t largest;

/* The free lists of hash tables, one for each size. A list is linked through the first word of each table,
 * and its head is the payload of the lock. */
static struct {
	_Alignas(64) struct lock head;
} spare[MAX_TABLE_LOG + 1];

static uint64_t *take_table(unsigned log)
{
	uint64_t first;

	if (load_relaxed(&spare[log].head.word) && lock_take_with(&spare[log].head, &first)) {
		uint64_t *table = (uint64_t *)first;

		lock_release_with(&spare[log].head, table ? *table : 0);
		if (table)
			return memset(table, 0, sizeof(*table) << log);
	}
	return arena_take(sizeof(uint64_t) << log);
}

/* Puts the table of `word` on its free list. The bucket must already have stopped pointing to it. */
static void retire_table(uint64_t word)
{
	struct lock *head = &spare[word_log(word)].head;
	uint64_t *table = word_table(word), first;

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

/* Adds an entry to a table that has room, and returns the bucket's new word. */
static uint64_t put(uint64_t word, uint64_t entry)
{
	word_table(word)[blocks_probe(word, (uint16_t)entry)] = entry;
	return word + WORD_ONE_ENTRY;
}

/* Removes the entry that has `key` and returns it, or returns 0 if there is none. */
static uint64_t take(uint64_t *word, uint16_t key)
{
	unsigned i = word_count(*word) ? blocks_probe(*word, key) : 0;
	uint64_t entry = word_count(*word) ? word_table(*word)[i] : 0;

	if (entry) {
		blocks_vacate(*word, i);
		*word -= WORD_ONE_ENTRY;
	}
	return entry;
}

static void take_large_size(uint64_t *word, uint16_t key, struct block *block)
{
	if (block->size == ENTRY_LARGE)
		block->size = take(word, key | KEY_LARGE_SIZE) >> ENTRY_RECORD_SHIFT;
}

/* Returns the word for a copy of the table at twice the size, or `word` itself if there can be none. */
static uint64_t grown(uint64_t word)
{
	unsigned log = word_table(word) ? word_log(word) + 1 : MIN_TABLE_LOG;
	uint64_t *table = log <= MAX_TABLE_LOG ? take_table(log) : NULL;
	uint64_t grown = (uintptr_t)table | (uint64_t)log << WORD_LOG_SHIFT;
	const uint64_t *old = word_table(word);

	if (!table)
		return word;
	for (unsigned i = 0; old && i < 1U << word_log(word); i++)
		if (old[i])
			grown = put(grown, old[i]);
	return grown;
}

bool blocks_add_slowly(struct lock *bucket, uint64_t word, uintptr_t address, struct block block,
		       struct block *stale)
{
	bool is_large = block.size >= ENTRY_LARGE;
	uint16_t key = blocks_key(address);
	uint64_t entry = take(&word, key);

	if (entry) {
		*stale = blocks_unpack(entry);
		take_large_size(&word, key, stale);
	}
	uint64_t before = word;

	if (!blocks_have_room(word, 1 + is_large))
		word = grown(word);

	bool fits = blocks_have_room(word, 1 + is_large);

	if (fits && is_large)
		word = put(word, (key | KEY_LARGE_SIZE) | block.size << ENTRY_RECORD_SHIFT);
	if (fits)
		word = put(word, blocks_entry(key, block.record, is_large ? ENTRY_LARGE : block.size));
	lock_release_with(bucket, word);
	if (word_table(word) != word_table(before))
		retire_table(before);
	if (is_large) {
		atomic_raise(&largest, block.size);
		*marks_of(address / STRETCH_BYTES) |= mark_of(address / STRETCH_BYTES);
	}
	return fits;
}

void blocks_finish_removal(struct lock *bucket, uint64_t word, uint16_t key, struct block *block)
{
	take_large_size(&word, key, block);
	lock_release_with(bucket, word_count(word) ? word : 0);
	if (!word_count(word))
		retire_table(word);
}

/* The address of an entry in the bucket that starts at `base`, or 0 if it is no block's first entry. */
static uintptr_t address_of(uint64_t entry, uintptr_t base)
{
	return entry && !(entry & KEY_LARGE_SIZE) ? base + entry % BUCKET_BYTES : 0;
}

static size_t capacity(uint64_t word)
{
	return word_table(word) ? (size_t)1 << word_log(word) : 0;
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
			uintptr_t address = address_of(word_table(word)[i], end - BUCKET_BYTES);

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

	uint64_t *entry = word_count(word) ? &word_table(word)[blocks_probe(word, key)] : NULL;

	if (entry && *entry) {
		struct block packed = blocks_unpack(*entry), block = packed;

		if (block.size == ENTRY_LARGE)
			block.size = word_table(word)[blocks_probe(word, key | KEY_LARGE_SIZE)] >>
				     ENTRY_RECORD_SHIFT;
		*entry = blocks_entry(key, change(block, argument), packed.size);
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
			uintptr_t address = address_of(word_table(word)[i], base);

			if (!address || address < low || address > high) {
				i++;
				continue;
			}

			struct block block = blocks_unpack(take(&word, blocks_key(address)));

			i = block.size == ENTRY_LARGE ? 0 : i;
			take_large_size(&word, blocks_key(address), &block);
			removed(block, argument);
		}
		lock_release_with(bucket, word_count(word) ? word : 0);
		if (!word_count(word))
			retire_table(word);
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
