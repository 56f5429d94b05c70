#include "lib/core/dynamic.h"

#include "lib/arch/arch.h"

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

/* The loader relocates these, unless the section is read-only as in the vDSO. */
static uintptr_t address_in(const struct image *image, const ElfW(Dyn) * entry)
{
	return entry->d_un.d_ptr + (entry->d_un.d_ptr < image->bias ? image->bias : 0);
}

struct symbol_table dynamic_symbols(const struct image *image)
{
	const ElfW(Phdr) *dynamic = image_segment(image, PT_DYNAMIC, 0, 0);
	struct symbol_table table = { 0 };

	if (!dynamic)
		return table;
	for (const ElfW(Dyn) *d = (const void *)(image->bias + dynamic->p_vaddr); d->d_tag != DT_NULL; d++) {
		uintptr_t address = address_in(image, d);

		if (d->d_tag == DT_SYMTAB)
			table.entries = (void *)address;
		else if (d->d_tag == DT_STRTAB)
			table.names = (const char *)address;
		else if (d->d_tag == DT_STRSZ)
			table.names_size = d->d_un.d_val;
		else if (d->d_tag == DT_GNU_HASH)
			table.count = count_gnu_symbols(image, (const uint32_t *)address);
		else if (d->d_tag == DT_HASH && image_readable(image, address) >= 2 * sizeof(uint32_t))
			table.count = ((const uint32_t *)address)[1];
	}
	if (!table.entries || !table.names ||
	    image_readable(image, (uintptr_t)table.entries) / sizeof(ElfW(Sym)) < table.count ||
	    image_readable(image, (uintptr_t)table.names) < table.names_size)
		table.count = 0;
	return table;
}

struct relocations {
	ElfW(Rela) * entries;
	size_t first, end;
};

void dynamic_visit_imports(const struct image *image, bool with_plt,
			   void (*visit)(const struct import *, void *), void *argument)
{
	const ElfW(Phdr) *dynamic = image_segment(image, PT_DYNAMIC, 0, 0);
	struct symbol_table table = dynamic_symbols(image);
	struct relocations lists[2] = { 0 }, *got = &lists[0], *plt = &lists[1];

	if (!dynamic || !table.entries || !table.names)
		return;
	for (const ElfW(Dyn) *d = (const void *)(image->bias + dynamic->p_vaddr); d->d_tag != DT_NULL; d++) {
		if (d->d_tag == DT_RELA || d->d_tag == DT_JMPREL)
			(d->d_tag == DT_RELA ? got : plt)->entries = (void *)address_in(image, d);
		else if (d->d_tag == DT_RELASZ || d->d_tag == DT_PLTRELSZ)
			(d->d_tag == DT_RELASZ ? got : plt)->end = d->d_un.d_val / sizeof(ElfW(Rela));
		else if (d->d_tag == DT_RELACOUNT) /* these have no symbol */
			got->first = d->d_un.d_val;
	}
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
