/* intern.c - an open-addressing hash table from keys to ids in a pool. */
#include "lib/base/intern.h"

#include "lib/base/pages.h"

#include <string.h>

struct intern_slot {
	uint32_t hash, id;
};

struct intern_index {
	uint32_t capacity, used;
	struct intern_slot slots[];
};

static size_t index_bytes(uint32_t capacity)
{
	return sizeof(struct intern_index) + capacity * sizeof(struct intern_slot);
}

static void insert(struct intern_index *index, struct intern_slot slot)
{
	uint32_t i = slot.hash;

	while (index->slots[i &= index->capacity - 1].id)
		i++;
	index->used++;
	index->slots[i] = slot;
}

static bool grow(struct intern_table *table)
{
	struct intern_index *old = table->index;
	uint32_t capacity = old ? 2 * old->capacity : 256;
	struct intern_index *index = pages_map(index_bytes(capacity));

	if (!index)
		return false;
	index->capacity = capacity;
	for (uint32_t i = 0; old && i < old->capacity; i++)
		if (old->slots[i].id)
			insert(index, old->slots[i]);
	atomic_thread_fence(memory_order_release); /* another thread may fork at any point */
	table->index = index;
	if (old)
		pages_unmap(old, index_bytes(old->capacity));
	return true;
}

static uint32_t find(struct intern_table *table, uint32_t hash, const void *key, size_t key_size,
		     size_t item_size)
{
	const struct intern_index *index = table->index;

	for (uint32_t i = hash, id; index && (id = index->slots[i &= index->capacity - 1].id); i++)
		if (index->slots[i].hash == hash && !memcmp(intern_item(table, id, item_size), key, key_size))
			return id;
	return 0;
}

uint32_t intern_find(struct intern_table *table, const void *key, size_t key_size, size_t item_size)
{
	return find(table, (uint32_t)hash_bytes(key, key_size), key, key_size, item_size);
}

uint32_t intern(struct intern_table *table, const void *key, size_t key_size, size_t item_size)
{
	uint32_t hash = (uint32_t)hash_bytes(key, key_size), id = find(table, hash, key, key_size, item_size);
	const struct intern_index *index = table->index;

	if (id)
		return id;
	if ((!index || index->used >= index->capacity / 4 * 3) && !grow(table))
		return 0;
	id = pool_take(&table->pool, &table->run, item_size);
	if (id) {
		memcpy(intern_item(table, id, item_size), key, key_size);
		insert(table->index, (struct intern_slot){ hash, id });
	}
	return id;
}
