#include "lib/core/symbols.h"

#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/core/real.h"

#include <string.h>
#include <sys/mman.h>

struct table {
	ElfW(Sym) * entries;
	const char *names;
	size_t count, names_size;
};

/* Functions are chained by address bucket, which takes one pass where sorting would take many. */
struct symbols {
	struct table table;
	size_t bytes;
	unsigned bucket_shift;
	uint32_t *next;
	uint32_t buckets[];
};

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

static struct table read_table(const struct image *image)
{
	const ElfW(Phdr) *dynamic = image_segment(image, PT_DYNAMIC, 0, 0);
	struct table table = { 0 };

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

static struct symbols *build(const struct object *object)
{
	struct table table = read_table(&object->image);
	size_t span = object->end - object->start;
	unsigned shift = 7;

	while (span >> shift > 2 * table.count)
		shift++;

	size_t buckets = (span >> shift) + 1;
	size_t bytes = sizeof(struct symbols) + (buckets + table.count) * sizeof(uint32_t);
	struct symbols *symbols = pages_map(bytes);

	if (!symbols)
		return NULL;
	*symbols = (struct symbols){ table, bytes, shift, symbols->buckets + buckets };
	for (uint32_t i = 1; i < table.count; i++) {
		const ElfW(Sym) *entry = &table.entries[i];
		uintptr_t offset = object->image.bias + entry->st_value - object->start;

		if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || entry->st_shndx == SHN_UNDEF ||
		    !entry->st_size || offset >= span || entry->st_name >= table.names_size)
			continue;
		symbols->next[i] = symbols->buckets[offset >> shift];
		symbols->buckets[offset >> shift] = i;
	}
	return symbols;
}

/* Of several names for one function, people know the plainest: malloc, not __libc_malloc. */
static bool is_plainer(const char *name, const char *other)
{
	size_t marks = strspn(name, "_"), other_marks = strspn(other, "_");

	return marks != other_marks ? marks < other_marks : strlen(name) < strlen(other);
}

const char *symbols_find(struct object *object, uintptr_t address, uintptr_t *start)
{
	if (!object->symbols)
		object->symbols = build(object);
	if (!object->symbols || !object->symbols->table.entries || !object->symbols->table.names)
		return NULL;

	const struct symbols *symbols = object->symbols;
	const char *names = symbols->table.names;
	uintptr_t value = address - object->image.bias;
	const ElfW(Sym) *best = NULL;

	for (size_t bucket = ((address - object->start) >> symbols->bucket_shift) + 1; !best && bucket--;) {
		for (uint32_t i = symbols->buckets[bucket]; i; i = symbols->next[i]) {
			const ElfW(Sym) *entry = &symbols->table.entries[i];

			if (entry->st_value <= value &&
			    (!best || entry->st_value > best->st_value ||
			     (entry->st_value == best->st_value &&
			      is_plainer(names + entry->st_name, names + best->st_name))))
				best = entry;
		}
	}
	if (!best || value - best->st_value >= best->st_size)
		return NULL;
	*start = object->image.bias + best->st_value;
	return names + best->st_name;
}

void symbols_free(struct symbols *symbols)
{
	if (symbols)
		pages_unmap(symbols, symbols->bytes);
}

struct relocations {
	ElfW(Rela) * entries;
	size_t first, end;
};

void symbols_visit_imports(const struct image *image, bool with_plt,
			   void (*visit)(const struct import *, void *), void *argument)
{
	const ElfW(Phdr) *dynamic = image_segment(image, PT_DYNAMIC, 0, 0);
	struct table table = read_table(image);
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

struct image symbols_own_image(void)
{
	extern const ElfW(Ehdr) __ehdr_start HIDDEN;
	uintptr_t base = (uintptr_t)&__ehdr_start;

	return (struct image){ base, (const void *)(base + __ehdr_start.e_phoff), __ehdr_start.e_phnum };
}

bool symbols_are_exported(const char *name)
{
	struct image image = symbols_own_image();
	struct table table = read_table(&image);

	for (size_t i = 1; i < table.count; i++)
		if (table.entries[i].st_shndx != SHN_UNDEF &&
		    !strcmp(table.names + table.entries[i].st_name, name))
			return true;
	return false;
}

/* dlsym() may give a stub in an executable that merely takes the function's address. */
bool symbols_are_preempted(const char *name)
{
	void *found = real_look_up(RTLD_DEFAULT, name);
	const ElfW(Sym) *entry = NULL;
	Dl_info info;

	return found && !range_holds(&objects_own, (uintptr_t)found) &&
	       dladdr1(found, &info, (void **)&entry, RTLD_DL_SYMENT) && entry &&
	       entry->st_shndx != SHN_UNDEF;
}

/* The loader passes over local symbols. Ours lie in a segment that holds no code (-z separate-code). */
bool symbols_withdraw(bool (*unwanted)(const char *name))
{
	struct image image = symbols_own_image();
	uintptr_t base = image.bias;
	struct table table = read_table(&image);
	size_t size = (uintptr_t)(table.entries + table.count) - base;

	if (!table.count || image_segment(&image, PT_LOAD, PF_X, base) ||
	    SYS(mprotect, base, size, PROT_READ | PROT_WRITE) < 0)
		return false;
	for (size_t i = 1; i < table.count; i++)
		if (table.entries[i].st_shndx != SHN_UNDEF &&
		    unwanted(table.names + table.entries[i].st_name))
			table.entries[i].st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
	SYS(mprotect, base, size, PROT_READ);
	return true;
}
