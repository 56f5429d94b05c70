/* symbols.c - an index of an object's exported functions by address. */
#include "lib/loader/symbols.h"

#include "lib/base/pages.h"
#include "lib/loader/dynamic.h"

#include <string.h>

/* Functions are chained in buckets by address. Building that takes one pass over the table, where sorting
 * would take many. */
struct symbols {
	struct symbol_table table;
	size_t bytes;
	unsigned bucket_shift;
	uint32_t *next;
	uint32_t buckets[];
};

static struct symbols *build(const struct object *object)
{
	struct symbol_table table = dynamic_symbols(&object->image);
	size_t span = object->end - object->start;
	unsigned shift = 7;

	while (span >> shift > 2 * table.count)
		shift++;

	size_t buckets = (span >> shift) + 1;
	size_t bytes = sizeof(struct symbols) + (buckets + table.count) * sizeof(uint32_t);
	struct symbols *symbols = pages_map(bytes);

	if (!symbols)
		return NULL;
	*symbols = (struct symbols){ table, bytes, shift, symbols->buckets + buckets };
	for (uint32_t i = 1; i < table.count; i++) {
		const ElfW(Sym) *entry = &table.entries[i];
		uintptr_t offset = object->image.bias + entry->st_value - object->start;

		if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || entry->st_shndx == SHN_UNDEF ||
		    !entry->st_size || offset >= span || entry->st_name >= table.names_size)
			continue;
		symbols->next[i] = symbols->buckets[offset >> shift];
		symbols->buckets[offset >> shift] = i;
	}
	return symbols;
}

/* Of several names for one function, people know the plainest: malloc, not __libc_malloc. */
static bool is_plainer(const char *name, const char *other)
{
	size_t marks = strspn(name, "_"), other_marks = strspn(other, "_");

	return marks != other_marks ? marks < other_marks : strlen(name) < strlen(other);
}

const char *symbols_find(struct object *object, uintptr_t address, uintptr_t *start)
{
	if (!object->symbols)
		object->symbols = build(object);
	if (!object->symbols || !object->symbols->table.entries || !object->symbols->table.names)
		return NULL;

	const struct symbols *symbols = object->symbols;
	const char *names = symbols->table.names;
	uintptr_t value = address - object->image.bias;
	const ElfW(Sym) *best = NULL;

	for (size_t bucket = ((address - object->start) >> symbols->bucket_shift) + 1; !best && bucket--;) {
		for (uint32_t i = symbols->buckets[bucket]; i; i = symbols->next[i]) {
			const ElfW(Sym) *entry = &symbols->table.entries[i];

			if (entry->st_value <= value &&
			    (!best || entry->st_value > best->st_value ||
			     (entry->st_value == best->st_value &&
			      is_plainer(names + entry->st_name, names + best->st_name))))
				best = entry;
		}
	}
	if (!best || value - best->st_value >= best->st_size)
		return NULL;
	*start = object->image.bias + best->st_value;
	return names + best->st_name;
}

void symbols_free(struct symbols *symbols)
{
	if (symbols)
		pages_unmap(symbols, symbols->bytes);
}
