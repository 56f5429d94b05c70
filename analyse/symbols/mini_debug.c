/* mini_debug.c - opens .gnu_debugdata, where the packages of Fedora and Enterprise Linux keep the symbols of
 * their local functions. The section is a whole ELF file, compressed with xz. */
#include "analyse/symbols/binary.h"

#define SECTION ".gnu_debugdata"

#ifdef HAVE_LZMA
#include <lzma.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* This bounds the unpacked file and the decoder's memory. */
enum { MAX_BYTES = 512 << 20 };

static bool unpack(const bfd_byte *packed, size_t size, int fd)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_BYTES, 0);
	uint8_t block[16384];

	stream.next_in = packed;
	stream.avail_in = size;
	while (status == LZMA_OK && stream.total_out < MAX_BYTES) {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		status = lzma_code(&stream, LZMA_FINISH);

		const size_t length = sizeof(block) - stream.avail_out;
		if (write(fd, block, length) != (ssize_t)length)
			status = LZMA_MEM_ERROR;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END && lseek(fd, 0, SEEK_SET) == 0;
}

static const char *open_section(const struct binary *binary, struct binary *debug)
{
	asection *section = bfd_get_section_by_name(binary->bfd, SECTION);
	const int fd = memfd_create("ipp-symbols", MFD_CLOEXEC);
	bfd_byte *packed = NULL;

	if (fd >= 0 && section->size <= (uint64_t)binary->size &&
	    bfd_malloc_and_get_section(binary->bfd, section, &packed) && unpack(packed, section->size, fd))
		binary_open_descriptor(debug, bfd_get_filename(binary->bfd), fd);
	else if (fd >= 0)
		close(fd);
	free(packed);
	return debug->bfd ? NULL : "has a damaged " SECTION ", so its local functions have no names";
}
#else
static const char *open_section(const struct binary *binary, struct binary *debug)
{
	(void)binary;
	(void)debug;
	return "has the names of its local functions in " SECTION
	       ", which needs an ipp that was built with liblzma";
}
#endif

const char *mini_debug_open(const struct binary *binary, struct binary *debug)
{
	*debug = (struct binary){ 0 };
	return binary_has_section(binary, SECTION) ? open_section(binary, debug) : NULL;
}
