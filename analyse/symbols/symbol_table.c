/* symbol_table.c - reads function symbols through libbfd, and finds them by address. */
#include "analyse/symbols/symbol_table.h"

#include <string.h>

#include "analyse/base/demangle.h"

/* libbfd has no call that gives a symbol's size. It does store the ELF symbol directly after each asymbol, as
 * its private header elf-bfd.h shows. symbol_size() trusts this layout only if the two values agree. */
struct elf_symbol {
	asymbol symbol;
	bfd_vma value, size;
};

static uint64_t symbol_size(const asymbol *symbol)
{
	const struct elf_symbol *elf = (const struct elf_symbol *)symbol;

	return elf->value == bfd_asymbol_value(symbol) ? elf->size : 0;
}

static struct raw_symbols read_symbols(bfd *file, bool dynamic)
{
	long size = !file     ? 0
		    : dynamic ? bfd_get_dynamic_symtab_upper_bound(file)
			      : bfd_get_symtab_upper_bound(file);
	struct raw_symbols raw = { 0 };

	if (size > 0) {
		raw.items = allocate((size_t)size, 1);
		raw.count = dynamic ? bfd_canonicalize_dynamic_symtab(file, raw.items)
				    : bfd_canonicalize_symtab(file, raw.items);
	}
	if (raw.count < 0)
		raw.count = 0;
	return raw;
}

static void add_functions(struct symbol_table *table, struct raw_symbols raw, const struct binary *binary)
{
	const char *unit = NULL; /* the local symbols of a source file follow its STT_FILE symbol */

	for (long i = 0; i < raw.count; i++) {
		const asymbol *symbol = raw.items[i];
		uint64_t start = bfd_asymbol_value(symbol), end = start + symbol_size(symbol), range_start;
		bool is_local = symbol->flags & BSF_LOCAL,
		     is_resolver = symbol->flags & BSF_GNU_INDIRECT_FUNCTION;

		if (symbol->flags & BSF_FILE)
			unit = *symbol->name && !strpbrk(symbol->name, "<@") ? path_base(symbol->name) : NULL;
		if (!(symbol->section->flags & SEC_CODE) ||
		    (symbol->flags & (BSF_SECTION_SYM | BSF_OBJECT)) || !*symbol->name)
			continue;
		/* Functions in assembly often have no size, so it is taken from the unwind table. A local
		 * label that has neither a size nor the type of a function is left out. */
		if (end == start &&
		    ((is_local && !(symbol->flags & BSF_FUNCTION)) ||
		     !eh_frame_find_range(binary, start, &range_start, &end) || range_start != start))
			continue;
		*array_push(&table->symbols) = (struct symbol){ .start = start,
								.end = end,
								.name = symbol->name,
								.unit = is_local ? unit : NULL,
								.is_local = is_local,
								.is_weak = symbol->flags & BSF_WEAK,
								.is_resolver = is_resolver };
	}
}

static size_t length_without_version(const struct symbol *symbol)
{
	return symbol->is_stub ? strlen(symbol->name) : strcspn(symbol->name, "@");
}

/* Orders by address. Among aliases the preferred one comes last, where symbol_table_find() meets it first. */
static int compare_symbols(const void *left, const void *right, void *unused)
{
	const struct symbol *a = left, *b = right;
	int order = COMPARE(a->start, b->start);

	(void)unused;
	order = order ?: COMPARE(b->is_resolver, a->is_resolver);
	order = order ?: COMPARE(b->is_local, a->is_local);
	order = order ?: COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
	order = order ?: COMPARE(length_without_version(b), length_without_version(a));
	order = order ?: strcmp(b->name, a->name);
	return order ?: strcmp(b->unit ?: "", a->unit ?: "");
}

/* A symbol may come from several tables, and one from which strip has taken the source files lacks its unit.
 */
static bool repeats(const struct symbol *symbol, const struct symbol *before)
{
	return symbol->start == before->start && symbol->is_local == before->is_local &&
	       symbol->is_resolver == before->is_resolver && !strcmp(symbol->name, before->name) &&
	       (!symbol->unit || !string_compare(symbol->unit, before->unit));
}

void symbol_table_sort(struct symbol_table *table)
{
	struct symbol *items = table->symbols.items;
	uint64_t max_end = 0;
	uint32_t count = 0;

	array_sort(&table->symbols, compare_symbols, NULL);
	for (uint32_t i = 0; i < table->symbols.count; i++) {
		if (!count || !repeats(&items[i], &items[count - 1]))
			items[count++] = items[i];
		else if (items[i].end > items[count - 1].end)
			items[count - 1].end = items[i].end;
		items[count - 1].max_end = max_end = items[i].end > max_end ? items[i].end : max_end;
	}
	table->symbols.count = count;
}

static uint32_t count_starting_up_to(const struct symbol_table *table, uint64_t address)
{
	return COUNT_UP_TO(table->symbols.items, table->symbols.count, start, address);
}

void symbol_table_load(struct symbol_table *table, const struct binary *binary, const struct binary *debug,
		       struct strings *strings)
{
	struct raw_symbols raw[] = { read_symbols(binary->bfd, false), read_symbols(binary->bfd, true),
				     read_symbols(debug->bfd, false) };

	*table = (struct symbol_table){ .strings = strings };
	for (size_t i = 0; i < LENGTH(raw); i++)
		add_functions(table, raw[i], binary);
	symbol_table_sort(table);
	if (binary->bfd)
		plt_stubs_add(table, binary->bfd, raw[0], raw[1]);
	for (size_t i = 0; i < LENGTH(raw); i++)
		free(raw[i].items);
}

void symbol_table_free(struct symbol_table *table)
{
	array_free(&table->symbols);
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	for (uint32_t i = count_starting_up_to(table, address);
	     i-- && table->symbols.items[i].max_end > address;)
		if (table->symbols.items[i].end > address)
			return &table->symbols.items[i];
	return NULL;
}

const char *symbol_name(const struct symbol_table *table, const struct symbol *symbol)
{
	size_t length = length_without_version(symbol);

	return symbol->name[length] ? strings_format(table->strings, "%.*s", (int)length, symbol->name)
				    : strings_intern(table->strings, symbol->name);
}

/* Tells folded functions from deliberate aliases. Libraries give one function several names on purpose, but
 * then one name is weak, starts with an underscore or contains the other, or both demangle alike. */
static bool are_different_functions(const struct symbol_table *table, const struct symbol *a,
				    const struct symbol *b)
{
	const char *x = symbol_name(table, a), *y = symbol_name(table, b);

	if (strstr(x, y) || strstr(y, x))
		return false;
	if (string_starts(x, "_Z") && string_starts(y, "_Z"))
		return demangle(without_clone_suffix(x, table->strings), NAMES_READABLE, table->strings) !=
		       demangle(without_clone_suffix(y, table->strings), NAMES_READABLE, table->strings);
	return !a->is_weak && !b->is_weak && !a->is_stub && !b->is_stub && *x != '_' && *y != '_';
}

const struct symbol *symbol_table_folded_alias(const struct symbol_table *table, const struct symbol *symbol)
{
	for (const struct symbol *alias = symbol;
	     alias > table->symbols.items && (--alias)->start == symbol->start;)
		if (are_different_functions(table, symbol, alias))
			return alias;
	return NULL;
}

bool symbol_table_has(const struct symbol_table *table, uint64_t start, const char *name)
{
	for (uint32_t i = count_starting_up_to(table, start); i-- && table->symbols.items[i].start == start;)
		if (symbol_name(table, &table->symbols.items[i]) == name)
			return true;
	return false;
}
