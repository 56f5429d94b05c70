/* content_match.c - recognises the file of an object that has no build id. */
#include "analyse/symbols/object_frames.h"

#include <fcntl.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "lib/common/file_checksum.h"

struct block_reader {
	int fd;
	char block[FILE_CHECKSUM_BLOCK];
};

static const void *read_block(void *context, uint64_t offset, size_t size)
{
	struct block_reader *reader = context;

	return pread(reader->fd, reader->block, size, (off_t)offset) == (ssize_t)size ? reader->block : NULL;
}

static bool has_content(const char *path, uint64_t size, const char *checksum)
{
	struct block_reader *reader = allocate(1, sizeof(*reader));
	uint64_t sum = 0;
	char text[2 * sizeof(sum) + 1];

	reader->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const bool is_summed = reader->fd >= 0 && file_checksum(size, read_block, reader, &sum);
	if (reader->fd >= 0)
		close(reader->fd);
	free(reader);
	snprintf(text, sizeof(text), FILE_CHECKSUM_FORMAT, sum);
	return is_summed && !strcasecmp(text, checksum);
}

bool content_matches(const struct object *object, const struct binary *binary)
{
	return object->size == binary->size &&
	       (object->checksum
			? has_content(bfd_get_filename(binary->bfd), (uint64_t)binary->size, object->checksum)
			: object->mtime_ns == binary->mtime_ns);
}

void content_note_doubt(const struct object_frames *group)
{
	const struct binary *binary = &group->binary;

	if (group->object->build_id || !object_is_identified(group->object) || !binary->bfd ||
	    binary->mtime_ns == group->object->mtime_ns ||
	    file_checksum_cost((uint64_t)binary->size) == (uint64_t)binary->size)
		return;
	profile_warn(
		group->profile,
		"%s has no build id, and could be compared with the file that ran only in parts; if it is "
		"another build, its names and lines are wrong.",
		bfd_get_filename(binary->bfd));
}
