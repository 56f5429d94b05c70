/* inlined_names.c - follows an inlined function's DIE (debugging information entry) to its declaration. */
#include "analyse/symbols/inlined_names.h"

#include <dwarf.h>

#include "analyse/base/demangle.h"

/* This bounds a chain of references, which in a damaged file may be a cycle. */
enum { MAX_REFERENCES = 8 };

static const char *linkage_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)
					?: dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
}

/* Returns the DIE of the function's declaration, which is the one that is nested in its scopes. */
static Dwarf_Die declaration(Dwarf_Die die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die next;

	for (int i = 0; i < MAX_REFERENCES &&
			dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute)
						  ?: dwarf_attr(&die, DW_AT_specification, &attribute),
					  &next);
	     i++)
		die = next;
	return die;
}

static struct inlined_name *entry_of(struct inlined_names *names, Dwarf_Die *die)
{
	struct inlined_name fresh = { declaration(*die).addr, NULL };

	return table_entry(&names->known, &fresh, sizeof(fresh.origin));
}

void inlined_names_learn(struct inlined_names *names, Dwarf_Die *subprogram)
{
	Dwarf_Addr base, start, end;

	if (!dwarf_hasattr(subprogram, DW_AT_abstract_origin) || linkage_name(subprogram) ||
	    dwarf_ranges(subprogram, 0, &base, &start, &end) <= 0)
		return;
	const struct symbol *symbol = symbol_table_find(names->symbols, start);
	if (symbol && symbol->start == start && !symbol_table_folded_alias(names->symbols, symbol))
		entry_of(names, subprogram)->name =
			without_clone_suffix(symbol_name(names->symbols, symbol), names->symbols->strings);
}

/* Returns the text that stands for a scope before "::", or NULL for one that names leave out, such as a
 * block. */
static const char *scope_name(Dwarf_Die *scope, Dwarf_Die *inner, struct strings *strings)
{
	const char *name = dwarf_diename(scope);
	int line = 0;

	switch (dwarf_tag(scope)) {
	case DW_TAG_namespace:
		return name ?: "(anonymous namespace)";
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		if (name && !string_starts(name, "<lambda"))
			return name;
		if (dwarf_decl_line(scope, &line) != 0)
			dwarf_decl_line(inner, &line);
		return strings_format(strings, "{unnamed:%d}", line);
	case DW_TAG_module:
	case DW_TAG_subprogram:
		return name;
	default:
		return NULL;
	}
}

static const char *qualified_name(struct inlined_names *names, Dwarf_Die *call)
{
	struct strings *strings = names->symbols->strings;
	const char *name = dwarf_diename(call), *mangled = NULL;

	name = strings_intern(strings, name && *name ? name : "[inlined]");
	for (Dwarf_Die inner = declaration(*call), outer;
	     !mangled && die_scopes_outer(&names->scopes, &inner, &outer); inner = outer) {
		mangled = dwarf_tag(&outer) == DW_TAG_subprogram ? linkage_name(&outer) : NULL;
		const char *scope = mangled ?: scope_name(&outer, &inner, strings);

		if (scope)
			name = strings_format(strings, "%s::%s", scope, name);
	}
	return name;
}

void inlined_names_clear(struct inlined_names *names)
{
	table_free(&names->known);
	die_scopes_free(&names->scopes);
	*names = (struct inlined_names){ .symbols = names->symbols };
}

const char *inlined_names_find(struct inlined_names *names, Dwarf_Die *call)
{
	const char *name = linkage_name(call);

	if (name && *name)
		return strings_intern(names->symbols->strings, name);
	struct inlined_name *entry = entry_of(names, call);
	return entry->name = entry->name ?: qualified_name(names, call);
}
