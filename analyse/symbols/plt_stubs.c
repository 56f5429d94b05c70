/* plt_stubs.c - names the entries of the PLT. libbfd knows only the layouts of GNU ld. For the others, the
 * code shows which slot of the GOT an entry jumps through, and the slot's relocation gives the name. */
#include "analyse/symbols/symbol_table.h"

#include <string.h>

enum { MAX_STUB_BYTES = 16, SHORT_STUB_BYTES = 8, MAX_SECTION_BYTES = 64 << 20 };

struct slot {
	uint64_t address;
	const arelent *relocation;
};

struct stubs {
	const struct symbol_table *table;
	TABLE(struct slot) slots;
	ARRAY(struct symbol) found;
};

/* The stub of an object's own IFUNC is named after that. Returns NULL if it has no symbol. */
static const char *resolver_name(const struct symbol_table *table, uint64_t resolver)
{
	for (uint32_t i = COUNT_UP_TO(table->symbols.items, table->symbols.count, start, resolver);
	     i-- && table->symbols.items[i].start == resolver;)
		if (table->symbols.items[i].is_resolver)
			return strings_format(table->strings, "%s@plt",
					      symbol_name(table, &table->symbols.items[i]));
	return NULL;
}

/* Stubs have no stated size. Some are shorter than MAX_STUB_BYTES, but where two overlap, symbol_table_find()
 * chooses the later one. */
static void add_stub(struct stubs *stubs, const asection *section, uint64_t start, const char *name)
{
	uint64_t limit = section->vma + section->size;
	uint64_t end = start + MAX_STUB_BYTES < limit ? start + MAX_STUB_BYTES : limit;

	if (name)
		*array_push(&stubs->found) =
			(struct symbol){ .start = start, .end = end, .name = name, .is_stub = true };
}

static void add_known_to_bfd(struct stubs *stubs, bfd *file, struct raw_symbols all,
			     struct raw_symbols dynamic)
{
	asymbol *known = NULL;
	long count =
		bfd_get_synthetic_symtab(file, all.count, all.items, dynamic.count, dynamic.items, &known);

	for (long i = 0; i < count; i++) {
		const char *name = known[i].name; /* that of an IFUNC is "*ABS*+0xRESOLVER@plt" */

		add_stub(stubs, known[i].section, bfd_asymbol_value(&known[i]),
			 string_starts(name, "*ABS*+")
				 ? resolver_name(stubs->table, strtoull(name + strlen("*ABS*+"), NULL, 16))
				 : strings_intern(stubs->table->strings, name));
	}
	free(known);
}

static void list_slots(struct stubs *stubs, bfd *file, struct raw_symbols dynamic)
{
	long size = dynamic.count ? bfd_get_dynamic_reloc_upper_bound(file) : 0;
	arelent **relocations = size > 0 ? allocate((size_t)size, 1) : NULL;
	long count = relocations ? bfd_canonicalize_dynamic_reloc(file, relocations, dynamic.items) : 0;

	for (long i = 0; i < count; i++) {
		struct slot slot = { relocations[i]->address, relocations[i] };
		const char *type = slot.relocation->howto ? slot.relocation->howto->name : NULL;

		if (type &&
		    (strstr(type, "_JUMP_SLOT") || strstr(type, "_GLOB_DAT") || strstr(type, "_IRELATIVE")))
			table_intern(&stubs->slots, &slot, sizeof(slot.address));
	}
	free(relocations);
}

static const char *slot_name(struct stubs *stubs, uint64_t address)
{
	struct slot wanted = { .address = address };
	const arelent *relocation = table_entry(&stubs->slots, &wanted, sizeof(address))->relocation;

	if (!relocation || !relocation->sym_ptr_ptr)
		return NULL;

	const asymbol *symbol = *relocation->sym_ptr_ptr;

	return symbol->flags & BSF_SECTION_SYM
		       ? resolver_name(stubs->table, relocation->addend)
		       : strings_format(stubs->table->strings, "%.*s@plt", (int)strcspn(symbol->name, "@"),
					symbol->name);
}

/* The slot that the code at `address` reads, or 0. It knows x86-64, and reads 7 bytes. */
static uint64_t slot_read_by(const bfd_byte *code, uint64_t address)
{
	if (!memcmp(code, "\xff\x25", 2)) /* jmp *slot(%rip) */
		return address + 6 + (uint64_t)bfd_getl_signed_32(code + 2);
	if (!memcmp(code, "\x4c\x8b\x1d", 3)) /* mov slot(%rip), %r11, for a retpoline */
		return address + 7 + (uint64_t)bfd_getl_signed_32(code + 3);
	return 0;
}

static void add_from_code(struct stubs *stubs, bfd *file, asection *section)
{
	bfd_byte *code = allocate(section->size + SHORT_STUB_BYTES, 1);
	bool is_read = bfd_get_section_contents(file, section, code, 0, section->size);

	for (uint64_t at = 0; is_read && at < section->size; at++) {
		uint64_t slot = slot_read_by(code + at, section->vma + at);

		if (!memcmp(code + at, "\x4c\x89\x1c\x24\xc3", 5)) /* all of lld's stubs then end in this */
			add_stub(stubs, section, section->vma + at, "retpoline@plt");
		if (slot)
			add_stub(stubs, section,
				 section->vma + (at % SHORT_STUB_BYTES ? at - at % MAX_STUB_BYTES : at),
				 slot_name(stubs, slot));
	}
	free(code);
}

void plt_stubs_add(struct symbol_table *table, bfd *file, struct raw_symbols all, struct raw_symbols dynamic)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct stubs stubs = { .table = table };

	add_known_to_bfd(&stubs, file, all, dynamic);
	if (bfd_get_arch(file) == bfd_arch_i386)
		list_slots(&stubs, file, dynamic);
	for (size_t i = 0; stubs.slots.count && i < LENGTH(sections); i++) {
		asection *section = bfd_get_section_by_name(file, sections[i]);

		if (section && section->size <= MAX_SECTION_BYTES)
			add_from_code(&stubs, file, section);
	}
	for (uint32_t i = 0; i < stubs.found.count; i++)
		*array_push(&table->symbols) = stubs.found.items[i];
	symbol_table_sort(table);
	array_free(&stubs.found);
	table_free(&stubs.slots);
}
