/* lookup.c - searches the GNU and System V hash tables of loaded objects. */
#include "lib/process/lookup.h"

#include <sys/auxv.h>

enum { VERSION_IS_HIDDEN = 0x8000, BLOOM_BITS = 8 * sizeof(uintptr_t) };

struct tables {
	const ElfW(Sym) * symbols;
	const char *names;
	const uint16_t *versions;
	const uint32_t *gnu_hash, *sysv_hash;
};

static const struct link_map *last_permanent;

void lookup_start(void)
{
	const struct link_map *object = _r_debug.r_map;

	while (object && object->l_next)
		object = object->l_next;
	last_permanent = object;
}

const struct link_map *lookup_object_after(const struct link_map *object)
{
	return !object ? _r_debug.r_map : object == last_permanent ? NULL : object->l_next;
}

/* The loader adds the bias to only some entries of the dynamic section, and to none where that is read-only.
 */
static void read_tables(const struct link_map *object, struct tables *tables)
{
	for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		uintptr_t value = entry->d_un.d_ptr;
		const void *address = (const void *)(value < object->l_addr ? value + object->l_addr : value);

		if (entry->d_tag == DT_SYMTAB)
			tables->symbols = address;
		else if (entry->d_tag == DT_STRTAB)
			tables->names = address;
		else if (entry->d_tag == DT_VERSYM)
			tables->versions = address;
		else if (entry->d_tag == DT_GNU_HASH)
			tables->gnu_hash = address;
		else if (entry->d_tag == DT_HASH)
			tables->sysv_hash = address;
	}
}

static bool defines(const struct tables *tables, uint32_t index, const char *name)
{
	const ElfW(Sym) *symbol = &tables->symbols[index];
	const char *own = tables->names + symbol->st_name;

	while (*name && *name == *own)
		name++, own++;
	return *name == *own && symbol->st_shndx != SHN_UNDEF &&
	       ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
	       !(tables->versions && (tables->versions[index] & VERSION_IS_HIDDEN));
}

/* Both searches return the symbol's index, or 0. The GNU table begins with the number of buckets, the first
 * hashed symbol, and the number of words in its Bloom filter. */
static uint32_t search_gnu(const struct tables *tables, const char *name)
{
	const uint32_t *head = tables->gnu_hash;
	const uintptr_t *bloom = (const uintptr_t *)(head + 4);
	const uint32_t *buckets = (const uint32_t *)(bloom + head[2]), *chains = buckets + head[0];
	uint32_t hash = 5381;

	for (const char *c = name; *c; c++)
		hash = hash * 33 + (uint8_t)*c;
	if (!head[0] || !(bloom[hash / BLOOM_BITS & (head[2] - 1)] >> hash % BLOOM_BITS & 1))
		return 0;
	for (uint32_t index = buckets[hash % head[0]]; index; index++) {
		uint32_t link = chains[index - head[1]];

		if ((link | 1) == (hash | 1) && defines(tables, index, name))
			return index;
		if (link & 1)
			break;
	}
	return 0;
}

static uint32_t search_sysv(const struct tables *tables, const char *name)
{
	const uint32_t *head = tables->sysv_hash, *buckets = head + 2, *chains = buckets + head[0];
	uint32_t hash = 0;

	for (const char *c = name; *c; c++) {
		hash = (hash << 4) + (uint8_t)*c;
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}

	uint32_t index = head[0] ? buckets[hash % head[0]] : 0;

	while (index && !defines(tables, index, name))
		index = chains[index];
	return index;
}

void *lookup_address(uintptr_t bias, const ElfW(Sym) * symbol)
{
	void *address = (void *)(bias + symbol->st_value);

	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC
		       ? ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP))
		       : address;
}

struct definition lookup_in(const struct link_map *object, const char *name)
{
	struct tables tables = { 0 };

	read_tables(object, &tables);

	uint32_t index = !tables.symbols || !tables.names ? 0
			 : tables.gnu_hash                ? search_gnu(&tables, name)
			 : tables.sysv_hash               ? search_sysv(&tables, name)
							  : 0;

	if (!index)
		return (struct definition){ 0 };

	unsigned type = ELF64_ST_TYPE(tables.symbols[index].st_info);
	void *address = lookup_address(object->l_addr, &tables.symbols[index]);

	return (struct definition){ type == STT_TLS ? NULL : address, object,
				    type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE };
}

struct link_map lookup_object_of(const struct image *image)
{
	const ElfW(Phdr) *dynamic = image_segment(image, PT_DYNAMIC, 0, 0);

	return (struct link_map){ .l_addr = image->bias,
				  .l_ld = dynamic ? (void *)(image->bias + dynamic->p_vaddr) : NULL };
}

struct definition lookup_after(const struct link_map *object, const char *name)
{
	struct definition found = { 0 };

	while (!found.object && (object = lookup_object_after(object)))
		found = lookup_in(object, name);
	return found;
}

struct definition lookup_first(const char *name)
{
	return lookup_after(NULL, name);
}

struct definition lookup_past(const struct link_map *object, const char *name)
{
	struct definition found = lookup_after(object, name);

	while (found.object && lookup_in(found.object, LOOKUP_OWN_MARK).object)
		found = lookup_after(found.object, name);
	return found;
}

struct definition lookup_next(const char *name)
{
	const struct link_map *first = lookup_first(LOOKUP_OWN_MARK).object;

	return first ? lookup_past(first, name) : (struct definition){ 0 };
}

const struct link_map *lookup_libc(void)
{
	return lookup_first("gnu_get_libc_version").object;
}
