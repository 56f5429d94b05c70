/* binary.h - an ELF file opened through libbfd, which is not thread-safe: only one thread may use elf/.
 */
#ifndef ANALYSE_SYMBOLS_BINARY_H
#define ANALYSE_SYMBOLS_BINARY_H

#include <stdbool.h>
#include <stdint.h>

#define PACKAGE "ipp" /* bfd.h insists on one */
#include <bfd.h>

struct binary {
	bfd *bfd; /* NULL while closed */
	int64_t size, mtime_ns;
	char build_id[2 * 64 + 1]; /* empty if it has none */
};

/* Returns false, with errno set, unless the path leads to a regular file that is an ELF object. */
bool binary_open(struct binary *binary, const char *path);

/* May be called on a closed binary. */
void binary_close(struct binary *binary);

bool binary_has_section(const struct binary *binary, const char *name);

/* The address in the file of the lowest address that the loader maps. */
uint64_t binary_base(const struct binary *binary);

/* Finds the range of the unwind tables that holds an address. */
bool binary_unwind_range(const struct binary *binary, uint64_t address, uint64_t *start, uint64_t *end);

#define BINARY_SHORT_CODE 128

/* Stores where short code seems to jump to, and returns how many places. It knows x86-64 and AArch64, and
 * does not disassemble, so a place counts only if a function starts there. */
size_t binary_jumps(const struct binary *binary, uint64_t start, uint64_t end,
		    uint64_t targets[BINARY_SHORT_CODE]);

#endif
