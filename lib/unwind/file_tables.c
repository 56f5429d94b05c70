/* file_tables.c - copies the unwind tables that no program header leads to from an object's file, and indexes
 * them. */
#include "lib/base/intern.h"
#include "lib/base/pages.h"
#include "lib/base/sort.h"
#include "lib/loader/binary_reader.h"
#include "lib/unwind/object_tables.h"
#include "lib/unwind/sites.h"

#include <string.h>

enum { EH_FRAME, DEBUG_FRAME, KINDS, MAX_SECTIONS = 1024, MAX_TABLE_BYTES = 256 << 20 };

/* Its addresses are those of the file. */
struct table {
	struct cfi_section section;
	struct keyed *index; /* the start of each entry's code, and the entry */
	size_t count;
};

struct file_tables {
	uint32_t file; /* the key */
	bool is_read;
	struct table tables[KINDS];
};

struct reading {
	const struct object_file *file;
	bool has_index;
	struct file_tables *found;
};

static void copy_section(struct binary_reader *reader, const ElfW(Shdr) * header, struct table *table)
{
	bool is_usable = header->sh_type != SHT_NOBITS && !(header->sh_flags & SHF_COMPRESSED) &&
			 header->sh_size && header->sh_size <= MAX_TABLE_BYTES;
	uint8_t *copy = is_usable ? pages_map(header->sh_size) : NULL;

	if (copy && binary_reader_copy(reader, header->sh_offset, copy, header->sh_size))
		table->section =
			(struct cfi_section){ copy, copy + header->sh_size, .address = header->sh_addr };
	else
		pages_unmap(copy, header->sh_size);
}

/* Go's tables end at the start of a goroutine's stack, where its code leads on to the C that has called it.
 */
static void copy_sections(struct binary_reader *reader, const struct reading *reading)
{
	ElfW(Ehdr) file = { 0 };
	ElfW(Shdr) names = { 0 }, header = { 0 }, wanted[KINDS] = { 0 };

	if (!binary_reader_copy(reader, 0, &file, sizeof(file)) || file.e_shentsize != sizeof(header) ||
	    !binary_reader_section(reader, &file, file.e_shstrndx, &names) ||
	    !binary_reader_has_build_id(reader, &file))
		return;
	for (size_t i = 1; i < file.e_shnum && i < MAX_SECTIONS; i++) {
		char name[24] = "";

		if (!binary_reader_section(reader, &file, i, &header))
			return;
		/* A name at the end of the file is read as far as it goes. */
		binary_reader_copy(reader, names.sh_offset + header.sh_name, name, sizeof(name) - 1);
		if (!strcmp(name, ".note.go.buildid"))
			return;
		if (!strcmp(name, ".debug_frame"))
			wanted[DEBUG_FRAME] = header;
		if (!strcmp(name, ".eh_frame") && !reading->has_index)
			wanted[EH_FRAME] = header;
	}
	for (unsigned kind = 0; kind < KINDS; kind++)
		copy_section(reader, &wanted[kind], &reading->found->tables[kind]);
}

static void read_file(void *argument)
{
	const struct reading *reading = argument;
	struct binary_reader reader;

	if (!binary_reader_open(&reader, reading->file, UINT64_MAX))
		return;
	copy_sections(&reader, reading);
	if (!binary_reader_close(&reader))
		memset(reading->found->tables, 0, sizeof(reading->found->tables));
}

/* Counts the entries, and stores them too if there is an index. */
static size_t list_entries(const struct table *table)
{
	struct cfi_entry entry;
	size_t count = 0;

	for (const uint8_t *at = table->section.start, *next; at; at = next) {
		next = cfi_read(&table->section, at, &entry);
		if (entry.end && table->index)
			table->index[count] = (struct keyed){ entry.start, (uintptr_t)at };
		count += entry.end != 0;
	}
	return count;
}

static void make_index(struct table *table)
{
	size_t count = list_entries(table);

	if (count && (table->index = pages_map(count * sizeof(*table->index)))) {
		sort_by_key(table->index, list_entries(table));
		table->count = count;
	}
}

static const struct file_tables *tables_of(const struct object *object)
{
	static struct intern_table all;
	uint32_t id = intern(&all, &object->file, sizeof(object->file), sizeof(struct file_tables));
	struct file_tables *found = id ? intern_item(&all, id, sizeof(*found)) : NULL;

	if (!found || found->is_read)
		return found;
	found->is_read = true;

	struct cfi_entry first;
	struct reading reading = { objects_file(object->file), .found = found };

	object_tables_find(&object->image, object->end, &first);
	reading.has_index = first.end;
	if (reading.file->size)
		sites_open_files(read_file, &reading);
	found->tables[DEBUG_FRAME].section.is_debug_frame = true;
	for (unsigned kind = 0; kind < KINDS; kind++)
		make_index(&found->tables[kind]);
	return found;
}

bool object_tables_find_in_file(const struct object *object, uintptr_t address, struct cfi_entry *entry)
{
	const struct file_tables *found = tables_of(object);
	uintptr_t bias = object->image.bias;

	for (unsigned kind = 0; found && kind < KINDS; kind++) {
		const struct table *table = &found->tables[kind];
		size_t below = sort_count_below(table->index, table->count, address - bias + 1);
		struct cfi_section section = table->section;

		if (!below)
			continue;
		section.address += bias;
		section.bias = bias;
		cfi_read(&section, (const uint8_t *)table->index[below - 1].value, entry);
		if (cfi_covers(entry, address))
			return true;
	}
	return false;
}
