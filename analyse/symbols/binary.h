/* binary.h - an ELF file, opened through libbfd. That library is not thread-safe, so only one thread at a
 * time may use binaries, or anything in symbols/ that opens or reads them. */
#ifndef ANALYSE_SYMBOLS_BINARY_H
#define ANALYSE_SYMBOLS_BINARY_H

#include <stdbool.h>
#include <stdint.h>

#define PACKAGE "ipp" /* bfd.h stops with #error unless this is defined */
#include <bfd.h>

struct binary {
	bfd *bfd; /* NULL while closed */
	int64_t size, mtime_ns;
	char build_id[2 * 64 + 1]; /* in hexadecimal; empty if the file has none */
};

/* Opens the file, for binary_close(). On failure it returns false, leaves the binary closed and sets errno,
 * which is ENOEXEC if the path leads to anything but a regular file that holds an ELF object. */
bool binary_open(struct binary *binary, const char *path);

/* Opens a file that has no path, after some other binary has been opened. It takes the descriptor, even on
 * failure, and sets only binary->bfd. The name must outlive the binary. */
bool binary_open_descriptor(struct binary *binary, const char *name, int fd);

/* Opens the symbols in a binary's .gnu_debugdata as its debug file, which has the binary's path and must be
 * closed first. Without that section, `debug` is left closed. Returns NULL, or a phrase about the binary that
 * says why the section cannot be read. */
const char *mini_debug_open(const struct binary *binary, struct binary *debug);

/* May be called on a closed binary. */
void binary_close(struct binary *binary);

/* True if the binary is open and has such a section with contents. */
bool binary_has_section(const struct binary *binary, const char *name);
bool binary_has_dwarf(const struct binary *binary);

/* Returns the ELF address of the start of the object's first mapping, from which the offsets of frames count.
 * The binary must be open. */
uint64_t binary_base(const struct binary *binary);

/* Gives the range of code, [*start, *end), of the .eh_frame entry that covers an ELF address. Returns false
 * if there is none or the binary is closed; *start and *end may have been changed even then. */
bool eh_frame_find_range(const struct binary *binary, uint64_t address, uint64_t *start, uint64_t *end);

#endif
