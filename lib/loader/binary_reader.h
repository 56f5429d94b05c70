/* binary_reader.h - reads the file of a loaded object, if that is still the file that was loaded. It maps
 * nothing, so a file that is cut short meanwhile fails a read and raises no signal. The caller must be free
 * to open files. Signal-safe. */
#ifndef LIB_LOADER_BINARY_READER_H
#define LIB_LOADER_BINARY_READER_H

#include "lib/loader/objects.h"

enum { BINARY_READER_BLOCK = 64 << 10 };

struct binary_reader {
	const struct object_file *file;
	int fd;
	uint64_t mtime_ns;    /* when it was opened */
	uint64_t deadline_ns; /* on CLOCK_MONOTONIC; no read begins after it */
	bool is_late;         /* a read was refused for that reason */
};

/* Returns false if the file is gone, has changed or cannot be opened, or if the deadline has passed. A file
 * that has the build id may have another time. */
bool binary_reader_open(struct binary_reader *reader, const struct object_file *file, uint64_t deadline_ns);

/* These return false unless all the bytes could be read. */
bool binary_reader_copy(struct binary_reader *reader, uint64_t offset, void *buffer, size_t size);
bool binary_reader_section(struct binary_reader *reader, const ElfW(Ehdr) * header, size_t index,
			   ElfW(Shdr) * section);

/* Whether the file has the build id of the loaded object, or that object has none. Packages and reproducible
 * builds give their files a fixed time, so size and time alone prove little. */
bool binary_reader_has_build_id(struct binary_reader *reader, const ElfW(Ehdr) * header);

/* Returns `size` bytes, which are at most BINARY_READER_BLOCK, or NULL. They are aligned for any type, and
 * are valid until the next call. Only the holder of the dump lock may call. */
const void *binary_reader_get(struct binary_reader *reader, uint64_t offset, size_t size);

/* Returns false if the file has changed while it was open; what was read must then be dropped. */
bool binary_reader_close(struct binary_reader *reader);

#endif
