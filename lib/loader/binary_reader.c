/* binary_reader.c - opens an object's file, and checks it by its size and its time or build id. */
#include "lib/loader/binary_reader.h"

#include "lib/base/sys.h"

#include <string.h>

enum { MAX_NOTE_BYTES = 2048 };

static bool has_size(const struct object_file *file, const struct stat *info)
{
	return S_ISREG(info->st_mode) && (uint64_t)info->st_size == file->size;
}

static bool is_late(struct binary_reader *reader)
{
	return reader->is_late = sys_clock_ns(CLOCK_MONOTONIC) > reader->deadline_ns;
}

/* The path is checked first, since opening a device or a named pipe has effects of its own. */
static bool open_unchanged(struct binary_reader *reader, const char *path)
{
	const struct object_file *file = reader->file;
	ElfW(Ehdr) header = { 0 };
	struct stat info;

	if (sys_stat(path, &info) != 0 || !has_size(file, &info))
		return false;
	reader->mtime_ns = sys_ns(info.st_mtim);

	const bool has_time = reader->mtime_ns == file->mtime_ns;

	if ((!has_time && !file->build_id_size) || (reader->fd = sys_open(path, O_RDONLY | O_NONBLOCK)) < 0)
		return false;
	if (has_time || (binary_reader_copy(reader, 0, &header, sizeof(header)) &&
			 binary_reader_has_build_id(reader, &header)))
		return true;
	SYS(close, reader->fd);
	return false;
}

bool binary_reader_open(struct binary_reader *reader, const struct object_file *file, uint64_t deadline_ns)
{
	*reader = (struct binary_reader){ .file = file, .fd = -1, .deadline_ns = deadline_ns };
	/* The executable can still be reached after a rebuild has taken its name. */
	return file->size && !is_late(reader) &&
	       (open_unchanged(reader, file->path) || open_unchanged(reader, "/proc/thread-self/exe"));
}

bool binary_reader_copy(struct binary_reader *reader, uint64_t offset, void *buffer, size_t size)
{
	if (offset > reader->file->size || is_late(reader))
		return false;
	for (size_t done = 0; done < size;) {
		const long got = SYS(pread64, reader->fd, (char *)buffer + done, size - done, offset + done);

		if (got <= 0)
			return false;
		done += (size_t)got;
	}
	return true;
}

bool binary_reader_section(struct binary_reader *reader, const ElfW(Ehdr) * header, size_t index,
			   ElfW(Shdr) * section)
{
	return binary_reader_copy(reader, header->e_shoff + index * sizeof(*section), section,
				  sizeof(*section));
}

bool binary_reader_has_build_id(struct binary_reader *reader, const ElfW(Ehdr) * header)
{
	const struct object_file *file = reader->file;
	ElfW(Shdr) section = { 0 };
	char notes[MAX_NOTE_BYTES];

	for (size_t i = 0;
	     file->build_id_size && i < header->e_shnum && binary_reader_section(reader, header, i, &section);
	     i++) {
		const size_t size = section.sh_size < sizeof(notes) ? section.sh_size : sizeof(notes);

		if (section.sh_type != SHT_NOTE ||
		    !binary_reader_copy(reader, section.sh_offset, notes, size))
			continue;
		for (size_t at = 0; at + file->build_id_size <= size; at += 4)
			if (!memcmp(notes + at, file->build_id, file->build_id_size))
				return true;
	}
	return !file->build_id_size;
}

const void *binary_reader_get(struct binary_reader *reader, uint64_t offset, size_t size)
{
	static uint64_t block[BINARY_READER_BLOCK / sizeof(uint64_t)];

	return size <= sizeof(block) && binary_reader_copy(reader, offset, block, size) ? block : NULL;
}

bool binary_reader_close(struct binary_reader *reader)
{
	struct stat info = { 0 };

	SYS(newfstatat, reader->fd, "", &info, AT_EMPTY_PATH);
	SYS(close, reader->fd);
	return has_size(reader->file, &info) && sys_ns(info.st_mtim) == reader->mtime_ns;
}
