/* object_tables.c - searches .eh_frame_hdr. */
#include "lib/unwind/object_tables.h"

enum {
	SEARCH_WAYS = 8,
	TABLE_ENCODING = 0x3b031b01, /* version 1, then pcrel|sdata4, udata4 and datarel|sdata4 */
};

/* .eh_frame_hdr as every linker writes it. */
struct search_table {
	uint32_t encoding, eh_frame, count;
	struct {
		int32_t start, fde;
	} entries[];
};

bool object_tables_find(const struct image *image, uintptr_t address, struct cfi_entry *entry)
{
	const ElfW(Phdr) *segment = image_segment(image, PT_GNU_EH_FRAME, 0, 0);
	uintptr_t base = segment ? image->bias + segment->p_vaddr : 0;
	const struct search_table *table = (const struct search_table *)base;
	size_t size = image_readable(image, base), first = 0;

	*entry = (struct cfi_entry){ 0 };
	if (!table || size < sizeof(*table) || table->encoding != TABLE_ENCODING || !table->count ||
	    table->count > (size - sizeof(*table)) / sizeof(table->entries[0]))
		return false;

	/* The table is seldom in the CPU's cache. An eight-way search overlaps the misses that a binary
	 * search would wait for one by one. */
	for (size_t count = table->count, stride; count > 1; count = count < stride ? count : stride) {
		size_t passed = 0;

		stride = (count + SEARCH_WAYS - 1) / SEARCH_WAYS;
		for (size_t i = stride; i < count; i += stride)
			passed += stride * (table->entries[first + i].start <= (intptr_t)(address - base));
		first += passed;
		count -= passed;
	}

	uintptr_t at = base + (uintptr_t)(intptr_t)table->entries[first].fde;
	const ElfW(Phdr) *holder = image_segment(image, PT_LOAD, PF_R, at);
	uintptr_t start = holder ? image->bias + holder->p_vaddr : 0;

	if (holder)
		cfi_read(&(struct cfi_section){ (const uint8_t *)start,
						(const uint8_t *)start + holder->p_memsz, .address = start },
			 (const uint8_t *)at, entry);
	if (entry->start > address)
		entry->start = entry->end = 0;
	return cfi_covers(entry, address);
}
