/* file_checksum.c - sums the whole of a small file, and the head, middle and tail of a large one. The head of
 * an ELF file has the sizes of its segments, and the tail those of its sections. */
#include "lib/common/file_checksum.h"

#include <endian.h>
#include <string.h>

enum { SMALL_FILE_BYTES = 4 * FILE_CHECKSUM_BLOCK, LARGE_FILE_BLOCKS = 3 };

static uint64_t add_word(uint64_t sum, uint64_t word)
{
	return ((sum ^ sum >> 32) + le64toh(word)) * UINT64_C(0x9e3779b97f4a7c15);
}

static uint64_t add_block(uint64_t sum, const unsigned char *bytes, size_t size)
{
	uint64_t word;

	for (; size >= sizeof(word); bytes += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		sum = add_word(sum, word);
	}
	word = 0;
	memcpy(&word, bytes, size);
	return size ? add_word(sum, word) : sum;
}

uint64_t file_checksum_cost(uint64_t file_size)
{
	return file_size <= SMALL_FILE_BYTES ? file_size : (uint64_t)LARGE_FILE_BLOCKS * FILE_CHECKSUM_BLOCK;
}

bool file_checksum(uint64_t file_size, file_checksum_reader *read_block, void *context, uint64_t *sum)
{
	const uint64_t cost = file_checksum_cost(file_size);

	*sum = file_size;
	for (uint64_t done = 0; done < cost; done += FILE_CHECKSUM_BLOCK) {
		const size_t size = cost - done < FILE_CHECKSUM_BLOCK ? cost - done : FILE_CHECKSUM_BLOCK;
		const uint64_t offset = cost == file_size ? done
							  : done / FILE_CHECKSUM_BLOCK *
								    (file_size - FILE_CHECKSUM_BLOCK) /
								    (LARGE_FILE_BLOCKS - 1);
		const unsigned char *bytes = read_block(context, offset, size);

		if (!bytes)
			return false;
		*sum = add_block(*sum, bytes, size);
	}
	return true;
}
