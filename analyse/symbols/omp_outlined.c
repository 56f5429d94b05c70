/* omp_outlined.c - names clang's OpenMP regions after the functions that contain them, by scanning the code
 * for references. clang moves the body of each region into a function of its own, and before release 17 it
 * calls all of those ".omp_outlined." or ".omp_task_entry.", with a number. */
#include "analyse/symbols/symbol_table.h"

enum { MAX_NESTING = 16 };

struct outlined_function {
	uint64_t start;
	struct symbol *symbol;
	const struct symbol *referrer; /* a function that refers to it */
	bool is_shared;                /* several functions refer to it, or code outside any function does */
};

struct outlined_search {
	const struct symbol_table *table;
	ARRAY(struct outlined_function) list; /* by rising address */
};

static struct outlined_function *outlined_at(const struct outlined_search *search, uint64_t address)
{
	uint32_t count = COUNT_UP_TO(search->list.items, search->list.count, start, address);

	return count && search->list.items[count - 1].start == address ? &search->list.items[count - 1]
								       : NULL;
}

static void add_reference(const struct outlined_search *search, uint64_t address, uint64_t target)
{
	struct outlined_function *outlined = outlined_at(search, target);
	const struct symbol *referrer = outlined ? symbol_table_find(search->table, address) : NULL;

	if (!outlined || (referrer && referrer->start == target))
		return;
	outlined->is_shared |= !referrer || (outlined->referrer && outlined->referrer != referrer);
	outlined->referrer = referrer;
}

/* Looks for lea with a RIP-relative address, call, jmp, and mov to %edx. This does not disassemble, since
 * other bytes would mislead it only if they spelled the exact address of an outlined function. */
static void scan_code(const struct outlined_search *search, const bfd_byte *code, size_t size, uint64_t start)
{
	for (size_t at = 2; at + 4 <= size; at++) {
		bool is_lea = code[at - 2] == 0x8d && (code[at - 1] & 0xc7) == 0x05;

		if (is_lea || code[at - 1] == 0xe8 || code[at - 1] == 0xe9) /* lea, call or jmp */
			add_reference(search, start + at,
				      start + at + 4 + (uint64_t)bfd_getl_signed_32(code + at));
		else if (code[at - 1] == 0xba) /* mov: the third argument in non-PIC code */
			add_reference(search, start + at, bfd_getl32(code + at));
	}
}

/* Follows references out of nested regions to the one ordinary function behind them, or gives NULL. */
static const struct symbol *owner_of(const struct outlined_search *search,
				     const struct outlined_function *outlined)
{
	for (int depth = 0; depth < MAX_NESTING && outlined->referrer && !outlined->is_shared; depth++) {
		const struct symbol *referrer = outlined->referrer;

		if (!(outlined = outlined_at(search, referrer->start)))
			return referrer;
	}
	return NULL;
}

void omp_outlined_rename(struct symbol_table *table, const struct binary *binary)
{
	asection *text = binary->bfd && bfd_get_arch(binary->bfd) == bfd_arch_i386
				 ? bfd_get_section_by_name(binary->bfd, ".text")
				 : NULL;
	struct outlined_search search = { .table = table };
	bfd_byte *code = NULL;

	for (struct symbol *symbol = table->symbols.items;
	     text && symbol < table->symbols.items + table->symbols.count; symbol++)
		if (string_starts(symbol->name, ".omp_outlined.") ||
		    string_starts(symbol->name, ".omp_task_entry."))
			*array_push(&search.list) =
				(struct outlined_function){ .start = symbol->start, .symbol = symbol };
	if (search.list.count && bfd_malloc_and_get_section(binary->bfd, text, &code))
		scan_code(&search, code, text->size, text->vma);
	for (uint32_t i = 0; i < search.list.count; i++) {
		const struct symbol *owner = owner_of(&search, &search.list.items[i]);

		if (owner)
			search.list.items[i].symbol->name =
				strings_format(table->strings, "%s.omp_outlined", symbol_name(table, owner));
	}
	free(code);
	array_free(&search.list);
}
