/* symtab.c - streams through a symbol table, so that its size costs time but no memory. */
#include "lib/dump/symtab.h"

#include "lib/base/pages.h"

#include <string.h>

enum {
	MAX_ALIASES = 8, /* a linker may fold thousands of functions into one */
	USUAL_NAME_BYTES = 512,
	MAX_NAME_BYTES = 16 << 10, /* the analyser would not demangle a longer one */
};

/* A slot of the hash table of the local functions that were found, by the offset of their name. */
struct local_name {
	uint32_t name, unit;
	bool has_namesake;
};

struct search {
	const struct keyed *addresses;
	size_t count;
	unsigned char *aliases; /* by address: how many functions were taken for it */
	struct local_name *locals;
	size_t local_slots, local_count;
	bool (*take)(void *context, const struct symtab_function *);
	void *context;
};

static bool is_inside(const struct binary_reader *reader, const ElfW(Shdr) * section)
{
	return section->sh_offset <= reader->file->size &&
	       section->sh_size <= reader->file->size - section->sh_offset;
}

bool symtab_locate(struct binary_reader *reader, struct symtab *table)
{
	const ElfW(Ehdr) *first = binary_reader_get(reader, 0, sizeof(*first));

	*table = (struct symtab){ 0 };
	if (!first || memcmp(first->e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	const ElfW(Ehdr) header = *first;
	if (!header.e_shnum)
		return true;

	/* Linkers put .symtab among the last sections. */
	const size_t most = BINARY_READER_BLOCK / sizeof(ElfW(Shdr));
	size_t count = header.e_shnum < most ? header.e_shnum : most;
	const ElfW(Shdr) *sections =
		binary_reader_get(reader, header.e_shoff + (header.e_shnum - count) * sizeof(*sections),
				  count * sizeof(*sections));
	if (!sections || header.e_shentsize != sizeof(*sections))
		return false;
	while (count && sections[count - 1].sh_type != SHT_SYMTAB)
		count--;
	if (!count)
		return true;

	const ElfW(Shdr) symbols = sections[count - 1];
	ElfW(Shdr) names;
	if (symbols.sh_entsize != sizeof(ElfW(Sym)) || !is_inside(reader, &symbols) ||
	    symbols.sh_link >= header.e_shnum ||
	    !binary_reader_section(reader, &header, symbols.sh_link, &names) || names.sh_type != SHT_STRTAB ||
	    !is_inside(reader, &names) || !binary_reader_has_build_id(reader, &header))
		return false;
	*table = (struct symtab){ symbols.sh_offset, symbols.sh_size, names.sh_offset, names.sh_size };
	return true;
}

/* Returns the slot of the name, or the empty one where it belongs. */
static struct local_name *local_slot(const struct search *search, uint32_t name)
{
	size_t i = name * GOLDEN_RATIO >> 32 & (search->local_slots - 1);

	while (search->locals[i].name && search->locals[i].name != name)
		i = (i + 1) & (search->local_slots - 1);
	return &search->locals[i];
}

static bool take_if_covering(struct search *search, struct symtab_function *function)
{
	const size_t first = sort_count_below(search->addresses, search->count, function->start);

	/* A function in assembly may have no size. It then extends over the range that begins with it. */
	if (!function->size)
		for (size_t i = first; i < search->count && search->addresses[i].value == function->start;
		     i++)
			function->size = search->addresses[i].key - function->start + 1;
	if (first == search->count || search->addresses[first].key - function->start >= function->size ||
	    search->aliases[first] == MAX_ALIASES)
		return true;
	search->aliases[first]++;
	if (function->unit && 2 * search->local_count < search->local_slots) {
		*local_slot(search, function->name) =
			(struct local_name){ function->name, function->unit, false };
		search->local_count++;
	}
	return search->take(search->context, function);
}

/* GNU ld and gold store equal names once, so a namesake is found without reading any name. */
static bool take_if_namesake(struct search *search, struct symtab_function *function)
{
	struct local_name *local = local_slot(search, function->name);

	if (!local->name || local->has_namesake || local->unit == function->unit || !function->size)
		return true;
	local->has_namesake = true;
	return search->take(search->context, function);
}

/* Labels in assembly have no type. They count if they are global or have a size. */
static bool is_function(const ElfW(Sym) * symbol)
{
	const unsigned type = ELF64_ST_TYPE(symbol->st_info);

	return symbol->st_name && symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC ||
		(type == STT_NOTYPE && (symbol->st_size || ELF64_ST_BIND(symbol->st_info) != STB_LOCAL)));
}

/* `visit` may read names, which overwrites the reader's block, so the symbols are copied out of that. */
static bool visit_functions(struct binary_reader *reader, const struct symtab *table, struct search *search,
			    bool (*visit)(struct search *, struct symtab_function *))
{
	static ElfW(Sym) symbols[BINARY_READER_BLOCK / sizeof(ElfW(Sym))];
	const uint64_t total = table->size / sizeof(*symbols);
	uint32_t unit = 0; /* the local symbols of a source file follow its STT_FILE symbol */

	for (uint64_t done = 0; done < total; done += COUNT(symbols)) {
		const size_t count = total - done < COUNT(symbols) ? total - done : COUNT(symbols);
		const void *block = binary_reader_get(reader, table->offset + done * sizeof(*symbols),
						      count * sizeof(*symbols));

		if (!block)
			return false;
		memcpy(symbols, block, count * sizeof(*symbols));
		for (size_t i = 0; i < count; i++) {
			const ElfW(Sym) *symbol = &symbols[i];
			const unsigned char binding = ELF64_ST_BIND(symbol->st_info),
					    type = ELF64_ST_TYPE(symbol->st_info);

			if (type == STT_FILE)
				unit = symbol->st_name;
			if (is_function(symbol) &&
			    !visit(search, &(struct symtab_function){ symbol->st_value, symbol->st_size,
								      (uint32_t)(done + i), symbol->st_name,
								      binding == STB_LOCAL ? unit : 0,
								      binding, type == STT_GNU_IFUNC }))
				return false;
		}
	}
	return true;
}

bool symtab_search(struct binary_reader *reader, const struct symtab *table, struct keyed *addresses,
		   size_t count, bool (*take)(void *context, const struct symtab_function *), void *context)
{
	struct search search = { addresses, count, .local_slots = 256, .take = take, .context = context };

	if (!count)
		return true;
	while (search.local_slots < 4 * count)
		search.local_slots *= 2;

	const size_t bytes = search.local_slots * sizeof(*search.locals) + count;
	if (!(search.locals = pages_map(bytes)))
		return false;
	search.aliases = (unsigned char *)(search.locals + search.local_slots);
	sort_by_key(addresses, count);

	const bool is_done =
		visit_functions(reader, table, &search, take_if_covering) &&
		(!search.local_count || visit_functions(reader, table, &search, take_if_namesake));
	pages_unmap(search.locals, bytes);
	return is_done;
}

const char *symtab_name(struct binary_reader *reader, const struct symtab *table, uint32_t name)
{
	static const size_t tries[] = { USUAL_NAME_BYTES, MAX_NAME_BYTES };

	for (size_t i = 0; name && name < table->names_size && i < COUNT(tries); i++) {
		const size_t size = table->names_size - name < tries[i] ? table->names_size - name : tries[i];
		const char *text = binary_reader_get(reader, table->names_offset + name, size);

		if (!text || memchr(text, '\0', size))
			return text;
	}
	return "";
}
