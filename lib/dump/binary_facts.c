/* binary_facts.c - remembers, for each file, which addresses have been looked up and what was found. */
#include "lib/dump/binary_facts.h"

#include "lib/base/arena.h"
#include "lib/base/intern.h"
#include "lib/base/pages.h"
#include "lib/base/text.h"
#include "lib/common/file_checksum.h"
#include "lib/dump/format.h"
#include "lib/dump/generated_names.h"
#include "lib/dump/read_budget.h"
#include "lib/dump/symtab.h"

#include <string.h>

_Static_assert((size_t)FILE_CHECKSUM_BLOCK <= BINARY_READER_BLOCK, "a block of the checksum is one read");

/* In each of the next three, the members above the empty line are the key. */
struct wanted_address {
	const struct object_file *file;
	uint64_t offset;

	struct wanted_address *next;
	uint32_t function_offset;
	bool is_known;
};

struct known_function {
	const struct object_file *file;
	uint64_t index;

	struct known_function *next;
	const char *name, *unit; /* `name` is NULL while the function is in no list */
	struct symtab_function symbol;
};

struct known_file {
	struct object_file *file;

	struct known_file *next;       /* among the files that have had a frame without a name */
	struct wanted_address *wanted; /* those that have not been looked up yet */
	size_t wanted_count;
	struct known_function *functions;
	struct symtab table;
	uint64_t checksum;
	bool is_listed, is_located, has_checksum;
};

static struct {
	struct intern_table files, addresses, functions;
	struct known_file *first, *last; /* in order of first use, so the outermost code is read first */
} known;

/* One reading of a file's table. */
struct reading {
	struct known_file *file;
	struct binary_reader reader;
	struct known_function *found; /* not yet in the file's list */
};

/* Returns the item, or NULL when there is no memory. */
static void *item_of(struct intern_table *table, const void *key, size_t key_size, size_t item_size)
{
	const uint32_t id = intern(table, key, key_size, item_size);

	return id ? intern_item(table, id, item_size) : NULL;
}

static struct known_file *known_file_of(struct object_file *file)
{
	return item_of(&known.files, &(struct known_file){ .file = file }, offsetof(struct known_file, next),
		       sizeof(struct known_file));
}

static const void *read_block(void *reader, uint64_t offset, size_t size)
{
	return binary_reader_get(reader, offset, size);
}

void binary_facts_put_checksum(struct object_file *file)
{
	struct known_file *entry = file->size && !file->build_id_size ? known_file_of(file) : NULL;
	struct binary_reader reader;

	if (entry && !entry->has_checksum &&
	    read_budget_take(READ_CHECKSUMS, file_checksum_cost(file->size)) &&
	    binary_reader_open(&reader, file, read_budget_deadline_ns(READ_CHECKSUMS))) {
		const bool is_summed = file_checksum(file->size, read_block, &reader, &entry->checksum);

		entry->has_checksum = binary_reader_close(&reader) && is_summed;
	}
	if (entry && entry->has_checksum) {
		char digits[2 * sizeof(entry->checksum) + 1];
		struct text text = TEXT_IN(digits);

		text_format(&text, FILE_CHECKSUM_FORMAT, entry->checksum);
		format_text("checksum", digits);
	}
}

void binary_facts_want_name(struct object_file *file, uint64_t offset, uint32_t function_offset)
{
	struct known_file *entry = *file->path == '/' ? known_file_of(file) : NULL;

	if (!entry || (entry->is_located && !entry->table.size))
		return;
	if (!entry->is_listed) {
		*(known.last ? &known.last->next : &known.first) = entry;
		known.last = entry;
		entry->is_listed = true;
	}
	if (!read_budget_has_reader())
		return;

	struct wanted_address *address =
		item_of(&known.addresses, &(struct wanted_address){ .file = file, .offset = offset },
			offsetof(struct wanted_address, next), sizeof(*address));
	if (address && !address->is_known) {
		*address = (struct wanted_address){ file, offset, entry->wanted, function_offset, true };
		entry->wanted = address;
		entry->wanted_count++;
	}
}

static const char *copy_name(struct reading *reading, uint32_t name)
{
	const char *text = symtab_name(&reading->reader, &reading->file->table, name);

	return !text ? NULL : *text ? arena_copy(text, strlen(text)) : "";
}

static bool take_function(void *context, const struct symtab_function *symbol)
{
	struct reading *reading = context;
	struct known_function *function =
		item_of(&known.functions,
			&(struct known_function){ .file = reading->file->file, .index = symbol->index },
			offsetof(struct known_function, next), sizeof(*function));

	if (!function)
		return false;
	if (function->name) { /* one without a size of its own grows with the addresses that are found in it
			       */
		if (symbol->size > function->symbol.size)
			function->symbol.size = symbol->size;
		return true;
	}
	if (!(function->unit = copy_name(reading, symbol->unit)) ||
	    !(function->name = copy_name(reading, symbol->name)))
		return false;
	function->symbol = *symbol;
	function->next = reading->found;
	reading->found = function;
	return true;
}

static bool search_table(struct reading *reading)
{
	const struct known_file *entry = reading->file;
	const size_t bytes = entry->wanted_count * sizeof(struct keyed);
	struct keyed *addresses = pages_map(bytes);
	size_t count = 0;

	if (!addresses)
		return false;
	for (const struct wanted_address *wanted = entry->wanted; wanted; wanted = wanted->next) {
		const uint64_t address = entry->file->vaddr + wanted->offset;

		addresses[count++] = (struct keyed){ address, address - wanted->function_offset };
	}

	const bool is_done =
		symtab_search(&reading->reader, &entry->table, addresses, count, take_function, reading);
	pages_unmap(addresses, bytes);
	return is_done;
}

/* Moves the functions that were found to the file's list, or else drops them. */
static void settle_found(struct reading *reading, bool keeps)
{
	for (struct known_function *function; (function = reading->found);) {
		reading->found = function->next;
		if (keeps) {
			function->next = reading->file->functions;
			reading->file->functions = function;
		} else {
			function->name = NULL;
		}
	}
}

/* Looks the wanted addresses up. Returns NULL, or the cause for a names-unread fact. */
static const char *look_up(struct known_file *entry)
{
	struct reading reading = { .file = entry };

	if (!read_budget_has_reader())
		return "rank";
	if (!entry->wanted)
		return NULL;
	if (entry->is_located && !read_budget_take(READ_SYMBOLS, entry->table.size))
		return "time";
	if (!binary_reader_open(&reading.reader, entry->file, read_budget_deadline_ns(READ_SYMBOLS)))
		return reading.reader.is_late ? "time" : "file";

	const bool is_located = entry->is_located || symtab_locate(&reading.reader, &entry->table);
	const bool is_affordable = entry->is_located || read_budget_take(READ_SYMBOLS, entry->table.size);
	const bool is_searched =
		is_located && is_affordable && (!entry->table.size || search_table(&reading));
	const bool is_unchanged = binary_reader_close(&reading.reader);

	settle_found(&reading, is_unchanged);
	entry->is_located = is_located && is_unchanged;
	if (!is_searched || !is_unchanged)
		return !is_affordable || reading.reader.is_late ? "time" : "file";
	entry->wanted = NULL;
	entry->wanted_count = 0;
	return NULL;
}

static void put_function(struct object_file *file, const struct known_function *function)
{
	/* A number in a fact is below 2^63, and only a damaged table has larger ones. */
	if (!*function->name || (function->symbol.start | function->symbol.size) > INT64_MAX)
		return;
	format_file_fact(file, "function");
	format_number("start", function->symbol.start);
	format_number("size", function->symbol.size);
	if (function->symbol.binding == STB_LOCAL || function->symbol.binding == STB_WEAK)
		format_text("binding", function->symbol.binding == STB_LOCAL ? "local" : "weak");
	if (function->symbol.is_resolver)
		format_number("resolver", 1);
	if (*function->unit)
		format_text("unit", function->unit);
	format_text("name", function->name);
	format_end_fact();
}

void binary_facts_put_functions(void)
{
	for (struct known_file *entry = known.first; entry; entry = entry->next) {
		const char *cause = look_up(entry);

		for (const struct known_function *function = entry->functions; function;
		     function = function->next)
			put_function(entry->file, function);
		if (cause) {
			format_file_fact(entry->file, "names-unread");
			format_plain(cause);
			format_end_fact();
		}
	}
	generated_names_put_warning();
}

void binary_facts_after_fork(void)
{
	if (known.first || known.files.index)
		memset(&known, 0, sizeof(known));
	read_budget_after_fork();
}
