/* dynamic.c - finds the symbols and relocations of an object in memory. */
#include "lib/loader/dynamic.h"

#include "lib/base/arch.h"
#include "lib/base/text.h"

#include <string.h>

/* DT_GNU_HASH does not store the number of symbols. The last symbol ends the chain of the bucket that starts
 * last. */
static size_t count_gnu_symbols(const struct image *image, const uint32_t *hash)
{
	size_t words = image_readable(image, (uintptr_t)hash) / sizeof(*hash);

	if (words < 4)
		return 0;
	size_t first = hash[1], buckets = 4 + hash[2] * (sizeof(uintptr_t) / sizeof(*hash));
	size_t chains = buckets + hash[0], last = 0;

	for (size_t i = buckets; i < chains && i < words; i++)
		last = hash[i] > last ? hash[i] : last;
	if (last < first)
		return first;
	while (chains + last - first < words && !(hash[chains + last - first] & 1))
		last++;
	return last + 1;
}

uintptr_t dynamic_value(const struct image *image, long tag)
{
	const ElfW(Phdr) *dynamic = image_segment(image, PT_DYNAMIC, 0, 0);

	if (!dynamic)
		return 0;
	for (const ElfW(Dyn) *entry = (const void *)(image->bias + dynamic->p_vaddr); entry->d_tag != DT_NULL;
	     entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/* The loader adds the bias to only some entries, and to none where the section is read-only, as in the
 * vDSO. */
uintptr_t dynamic_address(const struct image *image, long tag)
{
	uintptr_t value = dynamic_value(image, tag);

	return value && value < image->bias ? value + image->bias : value;
}

struct symbol_table dynamic_symbols(const struct image *image)
{
	struct symbol_table table = { .entries = (void *)dynamic_address(image, DT_SYMTAB),
				      .names = (const char *)dynamic_address(image, DT_STRTAB),
				      .names_size = dynamic_value(image, DT_STRSZ) };
	const uint32_t *hash = (const uint32_t *)dynamic_address(image, DT_HASH);

	if (image_readable(image, (uintptr_t)hash) >= 2 * sizeof(*hash))
		table.count = hash[1];
	else
		table.count = count_gnu_symbols(image, (const uint32_t *)dynamic_address(image, DT_GNU_HASH));
	if (!table.entries || !table.names ||
	    image_readable(image, (uintptr_t)table.entries) / sizeof(ElfW(Sym)) < table.count ||
	    image_readable(image, (uintptr_t)table.names) < table.names_size)
		table.count = 0;
	return table;
}

bool dynamic_needs_any(const struct image *image, bool (*matches)(const char *name, const void *),
		       const void *argument)
{
	const ElfW(Sym) *symbols = (const void *)dynamic_address(image, DT_SYMTAB);
	const char *names = (const char *)dynamic_address(image, DT_STRTAB);
	/* The second word is the first symbol that the GNU table covers, or the number of all in the other.
	 */
	const uint32_t *hash =
		(const void *)(dynamic_address(image, DT_GNU_HASH) ?: dynamic_address(image, DT_HASH));

	if (hash && hash[1] <= 1) /* an empty GNU table does not tell how many symbols there are */
		return true;
	for (uint32_t i = 1; symbols && names && hash && i < hash[1]; i++)
		if (symbols[i].st_shndx == SHN_UNDEF && matches(names + symbols[i].st_name, argument))
			return true;
	return false;
}

bool dynamic_goes_by(const struct image *library, const char *path, const char *name)
{
	uintptr_t soname = dynamic_value(library, DT_SONAME);

	return !strcmp(
		text_base_name(name),
		text_base_name(soname ? (const char *)dynamic_address(library, DT_STRTAB) + soname : path));
}

bool dynamic_depends_on(const struct image *image, const struct image *library, const char *path)
{
	const ElfW(Phdr) *dynamic = image_segment(image, PT_DYNAMIC, 0, 0);
	const char *names = (const char *)dynamic_address(image, DT_STRTAB);

	for (const ElfW(Dyn) *entry = dynamic ? (const void *)(image->bias + dynamic->p_vaddr) : NULL;
	     entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_NEEDED && dynamic_goes_by(library, path, names + entry->d_un.d_val))
			return true;
	return false;
}

/* The lists of versions are linked by offsets, and end with an offset of 0. */
static const void *linked(const void *from, uint32_t offset)
{
	return offset ? (const char *)from + offset : NULL;
}

struct version dynamic_version(const struct image *image, const struct symbol_table *table,
			       const ElfW(Sym) * symbol)
{
	const uint16_t *indices = (const void *)dynamic_address(image, DT_VERSYM);
	unsigned index = indices ? indices[symbol - table->entries] & INT16_MAX : 0;

	if (index <= VER_NDX_GLOBAL)
		return (struct version){ 0 };
	for (const ElfW(Verdef) *own = (const void *)dynamic_address(image, DT_VERDEF); own;
	     own = linked(own, own->vd_next))
		if (own->vd_ndx == index)
			return (struct version){
				.name = table->names +
					((const ElfW(Verdaux) *)((const char *)own + own->vd_aux))->vda_name
			};
	for (const ElfW(Verneed) *file = (const void *)dynamic_address(image, DT_VERNEED); file;
	     file = linked(file, file->vn_next))
		for (const ElfW(Vernaux) *needed = linked(file, file->vn_aux); needed;
		     needed = linked(needed, needed->vna_next))
			if ((needed->vna_other & INT16_MAX) == index)
				return (struct version){ table->names + needed->vna_name,
							 table->names + file->vn_file };
	return (struct version){ 0 };
}

struct relocations {
	ElfW(Rela) * entries;
	size_t first, end;
};

void dynamic_visit_imports(const struct image *image, bool with_plt,
			   void (*visit)(const struct import *, void *), void *argument)
{
	struct symbol_table table = dynamic_symbols(image);
	/* The first DT_RELACOUNT relocations have no symbol. */
	const struct relocations lists[] = {
		{ (void *)dynamic_address(image, DT_RELA), dynamic_value(image, DT_RELACOUNT),
		  dynamic_value(image, DT_RELASZ) / sizeof(ElfW(Rela)) },
		{ (void *)dynamic_address(image, DT_JMPREL), 0,
		  dynamic_value(image, DT_PLTRELSZ) / sizeof(ElfW(Rela)) },
	};
	const struct relocations *got = &lists[0], *plt = &lists[1];

	if (!table.entries || !table.names)
		return;
	for (const struct relocations *list = lists; list <= (with_plt ? plt : got); list++) {
		for (size_t i = list->first; list->entries && i < list->end; i++) {
			ElfW(Rela) *relocation = &list->entries[i];
			const ElfW(Sym) *symbol = &table.entries[ELF64_R_SYM(relocation->r_info)];
			uint64_t type = ELF64_R_TYPE(relocation->r_info);
			bool is_data =
				type == ARCH_DATA_RELOCATION && relocation->r_offset % sizeof(uintptr_t) == 0;
			bool is_copy = type == ARCH_COPY_RELOCATION;

			if (list == plt ? type == ARCH_PLT_RELOCATION
					: type == ARCH_GOT_RELOCATION || is_data || is_copy)
				visit(&(struct import){ table.names + symbol->st_name, symbol, relocation,
							list == plt, is_data, is_copy },
				      argument);
		}
	}
}
