/* symtab.c - streams through a symbol table, so that its size costs time but no memory. */
#include "lib/dump/symtab.h"

#include "lib/base/pages.h"

#include <string.h>

enum {
	MAX_ALIASES = 8, /* a linker may fold thousands of functions into one */
	MAX_NOTE_BYTES = 4096,
	USUAL_NAME_BYTES = 512,
	MAX_NAME_BYTES = 16 << 10, /* the analyser would not demangle a longer one */
};

/* A slot of the hash table of the local functions that were found, by the offset of their name. */
struct local_name {
	uint32_t name, unit;
	bool has_namesake;
};

struct search {
	const struct symtab_address *addresses;
	size_t count;
	unsigned char *aliases; /* by address: how many functions were taken for it */
	struct local_name *locals;
	size_t local_slots, local_count;
	bool (*take)(void *context, const struct symtab_function *);
	void *context;
};

static bool read_section(struct binary_reader *reader, const ElfW(Ehdr) * header, size_t index,
			 ElfW(Shdr) * section)
{
	const void *bytes =
		binary_reader_get(reader, header->e_shoff + index * sizeof(*section), sizeof(*section));

	if (bytes)
		memcpy(section, bytes, sizeof(*section));
	return bytes;
}

static bool is_inside(const struct binary_reader *reader, const ElfW(Shdr) * section)
{
	return section->sh_offset <= reader->file->size &&
	       section->sh_size <= reader->file->size - section->sh_offset;
}

/* Packages and reproducible builds give their files a fixed time, so size and time alone prove little. */
static bool has_build_id(struct binary_reader *reader, const ElfW(Ehdr) * header)
{
	const struct object_file *file = reader->file;

	for (size_t i = 0; i < header->e_shnum; i++) {
		ElfW(Shdr) section;

		if (!read_section(reader, header, i, &section))
			return false;
		if (section.sh_type != SHT_NOTE)
			continue;
		const size_t size = section.sh_size < MAX_NOTE_BYTES ? section.sh_size : MAX_NOTE_BYTES;
		const char *notes = binary_reader_get(reader, section.sh_offset, size);

		for (size_t at = 0; notes && at + file->build_id_size <= size; at += 4)
			if (!memcmp(notes + at, file->build_id, file->build_id_size))
				return true;
	}
	return false;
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
	    symbols.sh_link >= header.e_shnum || !read_section(reader, &header, symbols.sh_link, &names) ||
	    names.sh_type != SHT_STRTAB || !is_inside(reader, &names) ||
	    (reader->file->build_id_size && !has_build_id(reader, &header)))
		return false;
	*table = (struct symtab){ symbols.sh_offset, symbols.sh_size, names.sh_offset, names.sh_size };
	return true;
}

/* A Shell sort, since qsort() may allocate. */
static void sort_addresses(struct symtab_address *addresses, size_t count)
{
	for (size_t gap = count; gap > 1;) {
		gap = gap < 5 ? 1 : (5 * gap - 1) / 11;
		for (size_t i = gap; i < count; i++) {
			const struct symtab_address moved = addresses[i];
			size_t k = i;

			for (; k >= gap && addresses[k - gap].address > moved.address; k -= gap)
				addresses[k] = addresses[k - gap];
			addresses[k] = moved;
		}
	}
}

/* Returns the index of the first address at or above `start`. The loop has no branch to mispredict. */
static size_t first_from(const struct search *search, uint64_t start)
{
	size_t low = 0;

	for (size_t left = search->count; left > 1; left -= left / 2)
		low += search->addresses[low + left / 2 - 1].address < start ? left / 2 : 0;
	return low + (search->addresses[low].address < start);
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
	const size_t first = first_from(search, function->start);

	/* A function in assembly may have no size. It then extends over the range that begins with it. */
	if (!function->size)
		for (size_t i = first;
		     i < search->count && search->addresses[i].range_start == function->start; i++)
			function->size = search->addresses[i].address - function->start + 1;
	if (first == search->count || search->addresses[first].address - function->start >= function->size ||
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

bool symtab_search(struct binary_reader *reader, const struct symtab *table, struct symtab_address *addresses,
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
	sort_addresses(addresses, count);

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
