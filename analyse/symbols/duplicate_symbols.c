#include "analyse/symbols/duplicate_symbols.h"

#include <ctype.h>
#include <string.h>

#include "analyse/base/demangle.h"

/* The functions with one stem: in the whole binary, or in one unit. Hashes stand for texts. */
struct family {
	uint64_t stem, unit;
	uint64_t first_member;
	bool has_several;
};

struct families {
	TABLE(struct family) table;
};

/* A name is a stem, perhaps a number, and perhaps a clone's suffix. */
struct parts {
	size_t stem_length, function_length;
};

static uint64_t hash(uint64_t sum, const char *text, size_t length)
{
	while (length--)
		sum = (sum ^ (unsigned char)*text++) * UINT64_C(0x100000001b3); /* FNV-1a */
	return sum;
}

static struct parts parts_of(const struct symbol_table *table, const struct symbol *symbol)
{
	const char *name = symbol->name;
	size_t length = strchr(name, '.')
				? strlen(without_clone_suffix(symbol_name(table, symbol), table->strings))
				: strcspn(name, "@");
	size_t digits = length;

	while (digits && isdigit((unsigned char)name[digits - 1]))
		digits--;
	bool is_nested = symbol->is_local && digits > 1 && digits < length &&
			 memchr(name, '.', digits) == name + digits - 1;
	return (struct parts){ is_nested ? digits - 1 : length, length };
}

/* Counts the symbol in its family, and returns whether that has several members so far. */
static bool join(struct families *families, const struct symbol *symbol, struct parts parts, bool in_unit)
{
	const char *unit = symbol->unit ?: "";
	uint64_t unit_hash = hash(1, unit, strlen(unit));
	struct family family = { hash(1, symbol->name, parts.stem_length), in_unit ? unit_hash : 0,
				 hash(unit_hash, symbol->name, parts.function_length), false };
	uint32_t index = table_intern(&families->table, &family, offsetof(struct family, first_member));
	struct family *known = &families->table.items[index];

	known->has_several |= known->first_member != family.first_member;
	return known->has_several;
}

/* Each unit may have its own clone of one inline C++ function. */
static bool is_shared_clone(const struct symbol *symbol, struct parts parts)
{
	return symbol->name[parts.function_length] == '.' && string_starts(symbol->name, "_Z") &&
	       !string_starts(symbol->name, "_ZL") && !strstr(symbol->name, "_GLOBAL__N_");
}

/* The functions that are no clones, by name and unit. */
struct original {
	uint64_t name_and_unit;
	bool exists;
};

struct originals {
	TABLE(struct original) table;
};

static bool *original_in(struct originals *originals, const struct symbol *symbol, struct parts parts,
			 const char *unit)
{
	struct original key = { hash(hash(1, unit, strlen(unit) + 1), symbol->name, parts.function_length),
				false };
	uint32_t index = table_intern(&originals->table, &key, offsetof(struct original, exists));

	return &originals->table.items[index].exists;
}

/* Clones are local symbols even when their function is global. */
static bool is_clone_of_global(struct originals *originals, const struct symbol *symbol, struct parts parts)
{
	return symbol->name[parts.function_length] == '.' && symbol->unit &&
	       !*original_in(originals, symbol, parts, symbol->unit) &&
	       *original_in(originals, symbol, parts, "");
}

void duplicate_symbols_rename(struct symbol_table *table)
{
	struct families families = { 0 };
	struct originals originals = { 0 };

	for (uint32_t i = 0; i < table->symbols.count; i++) {
		const struct symbol *symbol = &table->symbols.items[i];
		struct parts parts = parts_of(table, symbol);

		if (symbol->name[parts.function_length] != '.')
			*original_in(&originals, symbol, parts, symbol->unit ?: "") = true;
	}
	for (int pass = 0; pass < 2; pass++)
		for (uint32_t i = 0; i < table->symbols.count; i++) {
			struct symbol *symbol = &table->symbols.items[i];
			struct parts parts = parts_of(table, symbol);

			if (symbol->is_stub || is_shared_clone(symbol, parts) ||
			    is_clone_of_global(&originals, symbol, parts))
				continue;
			bool has_duplicate = join(&families, symbol, parts, false);
			if (!symbol->unit)
				continue;
			size_t length = join(&families, symbol, parts, true) ? parts.function_length
									     : parts.stem_length;
			if (pass && (has_duplicate || length < parts.function_length))
				symbol->name = strings_format(
					table->strings, "%.*s%s%s%s%s", (int)length, symbol->name,
					has_duplicate ? " [" : "", has_duplicate ? symbol->unit : "",
					has_duplicate ? "]" : "", symbol->name + parts.function_length);
		}
	table_free(&families.table);
	table_free(&originals.table);
}
