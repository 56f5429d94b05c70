#include "analyse/symbols/omp_outlined.h"

enum { MOST_NESTING = 16 };

struct region {
	uint64_t start;
	struct symbol *symbol;
	const struct symbol *user; /* a function that refers to it */
	bool is_shared;
};

struct regions {
	const struct symbol_table *table;
	ARRAY(struct region) list; /* by rising address */
};

static struct region *region_at(const struct regions *regions, uint64_t address)
{
	uint32_t count = COUNT_UP_TO(regions->list.items, regions->list.count, start, address);

	return count && regions->list.items[count - 1].start == address ? &regions->list.items[count - 1]
									: NULL;
}

static void note_use(const struct regions *regions, uint64_t address, uint64_t target)
{
	struct region *region = region_at(regions, target);
	const struct symbol *user = region ? symbol_table_find(regions->table, address) : NULL;

	if (!region || (user && user->start == target))
		return;
	region->is_shared |= !user || (region->user && region->user != user);
	region->user = user;
}

/* It does not disassemble: stray bytes would have to spell a region's very address. */
static void scan(const struct regions *regions, const bfd_byte *code, size_t size, uint64_t start)
{
	for (size_t at = 2; at + 4 <= size; at++) {
		bool is_lea = code[at - 2] == 0x8d && (code[at - 1] & 0xc7) == 0x05;

		if (is_lea || code[at - 1] == 0xe8 || code[at - 1] == 0xe9) /* or call or jmp */
			note_use(regions, start + at,
				 start + at + 4 + (uint64_t)bfd_getl_signed_32(code + at));
		else if (code[at - 1] == 0xba) /* mov to edx, the third argument, where code is not PIC */
			note_use(regions, start + at, bfd_getl32(code + at));
	}
}

static const struct symbol *owner_of(const struct regions *regions, const struct region *region)
{
	for (int depth = 0; depth < MOST_NESTING && region->user && !region->is_shared; depth++) {
		const struct symbol *user = region->user;

		if (!(region = region_at(regions, user->start)))
			return user;
	}
	return NULL;
}

void outlined_name(struct symbol_table *table, const struct binary *binary)
{
	asection *text = binary->bfd && bfd_get_arch(binary->bfd) == bfd_arch_i386
				 ? bfd_get_section_by_name(binary->bfd, ".text")
				 : NULL;
	struct regions regions = { .table = table };
	bfd_byte *code = NULL;

	for (struct symbol *symbol = table->symbols.items;
	     text && symbol < table->symbols.items + table->symbols.count; symbol++)
		if (string_starts(symbol->name, ".omp_outlined.") ||
		    string_starts(symbol->name, ".omp_task_entry."))
			*array_push(&regions.list) =
				(struct region){ .start = symbol->start, .symbol = symbol };
	if (regions.list.count && bfd_malloc_and_get_section(binary->bfd, text, &code))
		scan(&regions, code, text->size, text->vma);
	for (uint32_t i = 0; i < regions.list.count; i++) {
		const struct symbol *owner = owner_of(&regions, &regions.list.items[i]);

		if (owner)
			regions.list.items[i].symbol->name =
				strings_format(table->strings, "%s.omp_outlined", symbol_name(table, owner));
	}
	free(code);
	array_free(&regions.list);
}
