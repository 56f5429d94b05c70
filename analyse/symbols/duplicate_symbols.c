/* duplicate_symbols.c - tells apart the local functions of one binary that share a name. A "unit" is a
 * compilation unit, and a clone is a copy of a function that the compiler has specialised or split off. */
#include "analyse/symbols/symbol_table.h"

#include <ctype.h>
#include <string.h>

#include "analyse/base/demangle.h"

/* The functions that share a stem, either in the whole binary or in one unit. Texts are stored as hashes. */
struct name_group {
	uint64_t stem, unit;   /* the key; `unit` is 0 for the whole binary */
	uint64_t first_member; /* the unit and the name, without a clone's suffix, of the first function */
	bool has_several;
};

/* A function that is not a clone, keyed by a hash of its name and unit. A global function's unit is "". */
struct non_clone {
	uint64_t name_and_unit;
	bool exists;
};

struct name_index {
	TABLE(struct name_group) groups;
	TABLE(struct non_clone) non_clones;
};

/* In "step.0.isra.1", the stem is "step", the function is "step.0", and the rest is a clone's suffix. */
struct name_parts {
	size_t stem_length, function_length;
};

static uint64_t hash_text(uint64_t sum, const char *text, size_t length)
{
	return (sum ^ hash_bytes(text, length)) * UINT64_C(0x100000001b3);
}

static struct name_parts split_name(const struct symbol_table *table, const struct symbol *symbol)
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
	return (struct name_parts){ is_nested ? digits - 1 : length, length };
}

/* Adds the symbol to its group, and returns whether that holds several different functions so far. */
static bool add_to_group(struct name_index *names, const struct symbol *symbol, struct name_parts parts,
			 bool in_unit)
{
	const char *unit = symbol->unit ?: "";
	uint64_t unit_hash = hash_text(1, unit, strlen(unit));
	struct name_group group = { hash_text(1, symbol->name, parts.stem_length), in_unit ? unit_hash : 0,
				    hash_text(unit_hash, symbol->name, parts.function_length), false };
	struct name_group *known =
		table_entry(&names->groups, &group, offsetof(struct name_group, first_member));

	known->has_several |= known->first_member != group.first_member;
	return known->has_several;
}

/* Several units may each have a local clone of the same inline C++ function, and those are not duplicates.
 * A static function (_ZL) or one in an anonymous namespace (_GLOBAL__N_) does belong to its unit. */
static bool is_shared_clone(const struct symbol *symbol, struct name_parts parts)
{
	return symbol->name[parts.function_length] == '.' && string_starts(symbol->name, "_Z") &&
	       !string_starts(symbol->name, "_ZL") && !strstr(symbol->name, "_GLOBAL__N_");
}

static bool *non_clone_exists(struct name_index *names, const struct symbol *symbol, struct name_parts parts,
			      const char *unit)
{
	struct non_clone key = {
		hash_text(hash_text(1, unit, strlen(unit) + 1), symbol->name, parts.function_length), false
	};
	return &table_entry(&names->non_clones, &key, offsetof(struct non_clone, exists))->exists;
}

/* A clone is a local symbol even if its function is global, and must then keep that function's name. */
static bool is_clone_of_global(struct name_index *names, const struct symbol *symbol, struct name_parts parts)
{
	return symbol->name[parts.function_length] == '.' && symbol->unit &&
	       !*non_clone_exists(names, symbol, parts, symbol->unit) &&
	       *non_clone_exists(names, symbol, parts, "");
}

static bool has_units(const struct symbol_table *table)
{
	for (uint32_t i = 0; i < table->symbols.count; i++)
		if (table->symbols.items[i].unit)
			return true;
	return false;
}

void duplicate_symbols_rename(struct symbol_table *table)
{
	struct name_index names = { 0 };

	if (!has_units(table))
		return;
	for (uint32_t i = 0; i < table->symbols.count; i++) {
		const struct symbol *symbol = &table->symbols.items[i];
		struct name_parts parts = split_name(table, symbol);

		if (symbol->name[parts.function_length] != '.')
			*non_clone_exists(&names, symbol, parts, symbol->unit ?: "") = true;
	}
	/* The first pass fills the groups, and the second renames. */
	for (int pass = 0; pass < 2; pass++)
		for (uint32_t i = 0; i < table->symbols.count; i++) {
			struct symbol *symbol = &table->symbols.items[i];
			struct name_parts parts = split_name(table, symbol);

			if (symbol->is_stub || is_shared_clone(symbol, parts) ||
			    is_clone_of_global(&names, symbol, parts))
				continue;
			bool has_duplicate = add_to_group(&names, symbol, parts, false);
			if (!symbol->unit)
				continue;
			size_t length = add_to_group(&names, symbol, parts, true) ? parts.function_length
										  : parts.stem_length;
			if (pass && (has_duplicate || length < parts.function_length))
				symbol->name = strings_format(
					table->strings, "%.*s%s%s%s%s", (int)length, symbol->name,
					has_duplicate ? " [" : "", has_duplicate ? symbol->unit : "",
					has_duplicate ? "]" : "", symbol->name + parts.function_length);
		}
	table_free(&names.groups);
	table_free(&names.non_clones);
}
