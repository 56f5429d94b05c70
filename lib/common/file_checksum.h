/* file_checksum.h - the checksum by which a binary without a build id is recognised. The library writes it
 * and the analyser checks it. Dumps store it, so ipp-dump(5) fixes how it is computed. Signal-safe. */
#ifndef LIB_COMMON_FILE_CHECKSUM_H
#define LIB_COMMON_FILE_CHECKSUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FILE_CHECKSUM_BLOCK = 64 << 10 };

/* How a dump spells the checksum. */
#define FILE_CHECKSUM_FORMAT "%016lx"

/* Returns `size` bytes of the file, which are at most FILE_CHECKSUM_BLOCK, or NULL if they cannot be read.
 * They need to stay valid only until the next call. */
typedef const void *file_checksum_reader(void *context, uint64_t offset, size_t size);

/* How many bytes file_checksum() reads of a file of this size. */
uint64_t file_checksum_cost(uint64_t file_size);

/* Sets *sum, or returns false if a read fails. */
bool file_checksum(uint64_t file_size, file_checksum_reader *read_block, void *context, uint64_t *sum);

#endif
