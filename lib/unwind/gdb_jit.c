/* gdb_jit.c - follows the structures of the chapter "JIT Compilation Interface" in GDB's manual. */
#include "lib/unwind/gdb_jit.h"

#include "lib/base/arena.h"
#include "lib/base/fault_guard.h"
#include "lib/base/sys.h"
#include "lib/process/lookup.h"
#include "lib/unwind/cfi.h"
#include "lib/unwind/code_hash.h"
#include "lib/unwind/code_ranges.h"

#include <string.h>

enum { MAX_OBJECTS = 1 << 16, MAX_NAME_BYTES = 1 << 16, MAX_COMPILERS = 4, KNOWN_IN_A_ROW = 16 };
enum { ACTION_REGISTER = 1, LAST_ACTION = 2 };

struct code_entry {
	const struct code_entry *next, *previous;
	const uint8_t *image;
	uint64_t size;
};

struct gdb_jit_descriptor {
	uint32_t version, action;
	const struct code_entry *relevant, *first;
};

struct elf {
	const uint8_t *bytes;
	uint64_t size;
	const ElfW(Shdr) * sections;
	size_t count, names;
	bool is_relocatable; /* its symbols then count from their sections */
};

static struct compiler {
	uintptr_t address;
	const struct gdb_jit_descriptor *descriptor;
	bool may_have_image; /* it has made code since its data was searched */
} compilers[MAX_COMPILERS];

/* An entry that has been seen in a list. It may have left the list since, and been freed. */
struct known_image {
	struct code_range code; /* from the start of its first section of code to the end of its last */
	const struct gdb_jit_descriptor *descriptor;
	const struct code_entry *entry;
	uint64_t rank; /* it is higher nearer to the head of the list */
};

static struct code_ranges known_images;
static struct code_range *spare;

static const void *part_of(const struct elf *elf, uint64_t offset, uint64_t size)
{
	return offset <= elf->size && size <= elf->size - offset ? elf->bytes + offset : NULL;
}

static const void *contents_of(const struct elf *elf, const ElfW(Shdr) * section)
{
	return section->sh_type == SHT_NOBITS ? NULL : part_of(elf, section->sh_offset, section->sh_size);
}

/* Returns NULL unless the string ends inside its table. */
static const char *string_at(const struct elf *elf, size_t table, uint64_t offset)
{
	const char *strings = table < elf->count ? contents_of(elf, &elf->sections[table]) : NULL;
	uint64_t left =
		strings && offset < elf->sections[table].sh_size ? elf->sections[table].sh_size - offset : 0;

	return left && memchr(strings + offset, 0, left < MAX_NAME_BYTES ? left : MAX_NAME_BYTES)
		       ? strings + offset
		       : NULL;
}

static bool open_image(const struct code_entry *entry, struct elf *elf)
{
	*elf = (struct elf){ entry->image, .size = entry->size };

	const ElfW(Ehdr) *header = entry->image ? part_of(elf, 0, sizeof(*header)) : NULL;

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64)
		return false;
	elf->sections = part_of(elf, header->e_shoff, header->e_shnum * sizeof(*elf->sections));
	elf->count = header->e_shnum;
	elf->names = header->e_shstrndx;
	elf->is_relocatable = header->e_type == ET_REL;
	return elf->sections;
}

static bool is_code(const ElfW(Shdr) * section)
{
	return (section->sh_flags & SHF_EXECINSTR) && section->sh_addr;
}

static const ElfW(Shdr) * code_section(const struct elf *elf, uintptr_t address)
{
	for (const ElfW(Shdr) *s = elf->sections; s < elf->sections + elf->count; s++)
		if (is_code(s) && address - s->sh_addr < s->sh_size)
			return s;
	return NULL;
}

static void find_name(const struct elf *elf, const ElfW(Shdr) * table, struct gdb_jit_query *query)
{
	const ElfW(Sym) *symbols = contents_of(elf, table);

	for (size_t i = 0; symbols && i < table->sh_size / sizeof(*symbols); i++) {
		const ElfW(Sym) *symbol = &symbols[i];

		if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
			continue;

		uintptr_t start = symbol->st_value + (elf->is_relocatable && symbol->st_shndx < elf->count
							      ? elf->sections[symbol->st_shndx].sh_addr
							      : 0);
		const char *name = query->address - start < symbol->st_size
					   ? string_at(elf, table->sh_link, symbol->st_name)
					   : NULL;

		if (name && *name) {
			query->found.name = name;
			query->found.start = start;
			return;
		}
	}
}

static bool has_relocations(const struct elf *elf, const ElfW(Shdr) * section)
{
	for (const ElfW(Shdr) *s = elf->sections; s < elf->sections + elf->count; s++)
		if (s->sh_type == SHT_RELA && s->sh_info == (size_t)(section - elf->sections))
			return true;
	return false;
}

/* LLVM leaves its image as the compiler wrote it, apart from the sections' addresses. The finished table is
 * the loaded one. */
static void find_rule(const struct elf *elf, const ElfW(Shdr) * table, bool is_debug_frame, uintptr_t text,
		      struct gdb_jit_query *query)
{
	const uint8_t *start =
		has_relocations(elf, table) ? (const uint8_t *)table->sh_addr : contents_of(elf, table);
	struct cfi_entry entry;

	if (!start || !cfi_search(&(struct cfi_section){ start, start + table->sh_size, table->sh_addr, text,
							 .is_debug_frame = is_debug_frame },
				  start, query->address, &entry))
		return;
	query->found.rule = cfi_rule(&entry, query->address);
	query->found.start = query->found.name ? query->found.start : entry.start;
}

struct visit {
	const struct gdb_jit_descriptor *descriptor;
	struct gdb_jit_query *query;
	struct known_image *best;
};

static void read_image(void *argument)
{
	struct visit *visit = argument;
	struct elf elf;
	const ElfW(Shdr) *code =
		open_image(visit->best->entry, &elf) ? code_section(&elf, visit->query->address) : NULL;

	if (!code)
		return;
	for (const ElfW(Shdr) *s = elf.sections; s < elf.sections + elf.count; s++) {
		const char *name = string_at(&elf, elf.names, s->sh_name) ?: "";

		if (s->sh_type == SHT_SYMTAB)
			find_name(&elf, s, visit->query);
		else if (visit->query->found.rule.kind == RULE_NONE &&
			 (!strcmp(name, ".eh_frame") || !strcmp(name, ".debug_frame")))
			find_rule(&elf, s, name[1] == 'd', code->sh_addr, visit->query);
	}
}

static uint64_t hash_list(const struct gdb_jit_stamp *stamp, bool may_fault)
{
	uint64_t hash = code_hash(1, (uintptr_t)stamp->descriptor, sizeof(*stamp->descriptor), may_fault);
	uintptr_t first = hash ? peek((uintptr_t)&stamp->descriptor->first) : 0;

	return first ? code_hash(hash, first, sizeof(struct code_entry), may_fault) : hash;
}

static uint64_t hash_name(const struct gdb_jit_stamp *stamp, bool may_fault)
{
	return code_hash(1, (uintptr_t)stamp->name, stamp->name_bytes, may_fault);
}

/* What an entry says now. `code` stays empty if it has no image, or is not in the list. */
struct look {
	struct known_image image;
	uintptr_t address;
	bool has_address;
	struct known_image *known;
};

static void look_at_entry(void *argument)
{
	struct look *look = argument;
	const struct code_entry *entry = look->image.entry, *first = look->image.descriptor->first;
	struct code_range code = { .start = UINTPTR_MAX };
	struct elf elf;

	if (!first || (entry->previous ? entry->previous->next : first) != entry || !open_image(entry, &elf))
		return;
	for (const ElfW(Shdr) *s = elf.sections; s < elf.sections + elf.count; s++) {
		code.start = is_code(s) && s->sh_addr < code.start ? s->sh_addr : code.start;
		code.end =
			is_code(s) && s->sh_addr + s->sh_size > code.end ? s->sh_addr + s->sh_size : code.end;
	}
	look->has_address = code_section(&elf, look->address);
	if (code.start < code.end)
		look->image.code = code;
}

static bool is_same_image(const struct known_image *a, const struct known_image *b)
{
	return a->descriptor == b->descriptor && a->entry == b->entry && a->code.start == b->code.start &&
	       a->code.end == b->code.end;
}

static void note_if_same(struct code_range *range, void *argument)
{
	struct look *look = argument;

	if (is_same_image((struct known_image *)range, &look->image))
		look->known = (struct known_image *)range;
}

static struct look find_known(const struct gdb_jit_descriptor *descriptor, const struct code_entry *entry)
{
	struct look look = { .image = { .descriptor = descriptor, .entry = entry } };

	fault_guard_run(look_at_entry, &look);
	code_ranges_visit(&known_images, look.image.code.start, note_if_same, &look);
	return look;
}

static struct known_image *add_known(const struct known_image *image)
{
	struct known_image *known = spare ? (struct known_image *)spare : arena_take(sizeof(*known));

	if (!known)
		return NULL;
	spare = spare ? spare->next : NULL;
	*known = *image;
	code_ranges_add(&known_images, &known->code);
	return known;
}

/* Compilers put new images first, so the reading ends among the known ones, unless the last one that was
 * registered is still to come. The links back show a list that is damaged or changing, and end any circle. */
static void learn_new_images(const struct gdb_jit_descriptor *descriptor)
{
	static uint64_t readings;
	const struct code_entry *awaited =
		descriptor->action == ACTION_REGISTER ? descriptor->relevant : NULL;
	uint64_t rank = ++readings << 24;
	unsigned in_a_row = 0;

	if (awaited && (!sys_readable((uintptr_t)awaited) || find_known(descriptor, awaited).known))
		awaited = NULL;
	for (const struct code_entry *entry = descriptor->first, *last = NULL;
	     entry && entry->previous == last && (in_a_row < KNOWN_IN_A_ROW || awaited);
	     last = entry, entry = last->next) {
		struct look look = find_known(descriptor, entry);

		in_a_row = look.known ? in_a_row + 1 : look.image.code.end ? 0 : in_a_row;
		awaited = entry == awaited ? NULL : awaited;
		if (look.image.code.end && (look.known || (look.known = add_known(&look.image))))
			look.known->rank = rank--;
	}
}

/* A dump does not survive a fault, and a freed entry may lead anywhere. */
static bool is_readable(const struct code_entry *entry)
{
	return sys_readable((uintptr_t)entry) && sys_readable((uintptr_t)&entry->size) &&
	       (!entry->previous || sys_readable((uintptr_t)entry->previous));
}

static void consider_known(struct code_range *range, void *argument)
{
	struct known_image *known = (struct known_image *)range;
	struct visit *visit = argument;
	struct look look = { { .descriptor = known->descriptor, .entry = known->entry },
			     .address = visit->query->address };

	if (known->descriptor != visit->descriptor)
		return;
	if (is_readable(known->entry))
		fault_guard_run(look_at_entry, &look);
	if (!is_same_image(known, &look.image)) {
		code_ranges_remove(&known_images, range);
		range->next = spare;
		spare = range;
	} else if (look.has_address && (!visit->best || known->rank > visit->best->rank)) {
		visit->best = known;
	}
}

static bool search_list(const struct gdb_jit_descriptor *descriptor, struct gdb_jit_query *query)
{
	struct visit visit = { descriptor, .query = query };

	learn_new_images(descriptor);
	code_ranges_visit(&known_images, query->address, consider_known, &visit);
	if (!visit.best)
		return false;
	fault_guard_run(read_image, &visit);

	const char *name = query->found.name;
	struct gdb_jit_stamp stamp = { descriptor, name, .name_bytes = name ? strlen(name) + 1 : 0 };

	stamp.list_hash = hash_list(&stamp, false);
	stamp.name_hash = hash_name(&stamp, false);
	*query->stamp = stamp;
	return true;
}

void gdb_jit_note_compiler(uintptr_t address)
{
	struct compiler *compiler = compilers;

	while (compiler < compilers + MAX_COMPILERS - 1 && compiler->address && compiler->address != address)
		compiler++;
	if (compiler->address != address)
		*compiler = (struct compiler){ .address = address };
	compiler->may_have_image = true;
}

static bool has_image(const struct gdb_jit_descriptor *descriptor)
{
	const struct code_entry *first = descriptor->first;

	return descriptor->version == 1 && descriptor->action <= LAST_ACTION &&
	       (uintptr_t)first % sizeof(void *) == 0 && sys_readable((uintptr_t)first) &&
	       sys_readable((uintptr_t)&first->size) && !first->previous &&
	       sys_readable((uintptr_t)first->image) && !memcmp(first->image, ELFMAG, SELFMAG);
}

/* The version is set at link time, so the descriptor lies in the part of the data that comes from the file.
 */
static const struct gdb_jit_descriptor *search_data(const struct image *image)
{
	const ElfW(Phdr) *relro = image_segment(image, PT_GNU_RELRO, 0, 0);
	uintptr_t lowest = relro ? relro->p_vaddr + relro->p_memsz : 0;

	for (const ElfW(Phdr) *s = image->segments; s < image->segments + image->segment_count; s++)
		for (uintptr_t at = round_up(s->p_vaddr > lowest ? s->p_vaddr : lowest, sizeof(void *));
		     s->p_type == PT_LOAD && (s->p_flags & PF_W) &&
		     at + sizeof(struct gdb_jit_descriptor) <= s->p_vaddr + s->p_filesz;
		     at += sizeof(void *))
			if (has_image((const void *)(image->bias + at)))
				return (const void *)(image->bias + at);
	return NULL;
}

static const struct gdb_jit_descriptor *descriptor_of(struct compiler *compiler)
{
	bool no_memory = false;
	const struct object *object = compiler->address ? objects_find(compiler->address, &no_memory) : NULL;

	if (!object || !image_readable(&object->image, (uintptr_t)compiler->descriptor))
		compiler->descriptor =
			object && compiler->may_have_image ? search_data(&object->image) : NULL;
	compiler->may_have_image = false;
	return compiler->descriptor;
}

/* Each copy of LLVM has a list of its own. */
void gdb_jit_describe(struct gdb_jit_query *query)
{
	const struct link_map *map = _r_debug.r_map;

	for (unsigned left = MAX_OBJECTS; map && left; map = map->l_next, left--) {
		const struct gdb_jit_descriptor *descriptor =
			lookup_in(map, "__jit_debug_descriptor").address;

		if (descriptor && search_list(descriptor, query))
			return;
	}
	for (struct compiler *compiler = compilers; compiler < compilers + MAX_COMPILERS; compiler++)
		if (descriptor_of(compiler) && search_list(compiler->descriptor, query))
			return;
}

bool gdb_jit_is_unchanged(const struct gdb_jit_stamp *stamp, bool may_fault)
{
	const struct gdb_jit_stamp copy = *stamp; /* another thread may be renewing it */

	return !copy.descriptor || (hash_list(&copy, may_fault) == copy.list_hash &&
				    hash_name(&copy, may_fault) == copy.name_hash);
}
