/* symtab.h - finds the functions that cover some addresses in a file's .symtab, which the loader does not
 * map. Nothing in the file is trusted. The caller holds the dump lock. Signal-safe. */
#ifndef LIB_DUMP_SYMTAB_H
#define LIB_DUMP_SYMTAB_H

#include "lib/base/sort.h"
#include "lib/loader/binary_reader.h"

/* Where the table and its names lie in the file. A stripped file has a size of 0. */
struct symtab {
	uint64_t offset, size, names_offset, names_size;
};

struct symtab_function {
	uint64_t start, size;
	uint32_t index;        /* in the table */
	uint32_t name, unit;   /* for symtab_name(); `unit` is the source file of a local function, or 0 */
	unsigned char binding; /* such as STB_LOCAL */
	bool is_resolver;      /* it is an IFUNC */
};

/* Returns false if the file is damaged or cannot be read, or lacks the build id of the loaded object. */
bool symtab_locate(struct binary_reader *reader, struct symtab *table);

/* Calls `take` for the functions that cover the addresses, which it sorts. Each has an address in the ELF
 * file for its key, and for its value the start of its range in the unwind tables or else the address again.
 * For a local function it may add another of the same name, which shows that the name alone is ambiguous. It
 * reads the table at most twice. Returns false if memory runs out, a read fails or `take` returns false. */
bool symtab_search(struct binary_reader *reader, const struct symtab *table, struct keyed *addresses,
		   size_t count, bool (*take)(void *context, const struct symtab_function *), void *context);

/* Returns a name that is valid until the next read, or NULL if a read fails. A name that is too long, or is
 * not inside the table, is returned as empty. */
const char *symtab_name(struct binary_reader *reader, const struct symtab *table, uint32_t name);

#endif
