/* gzip.c - compresses a dump with zlib. zlib's memory is static, so that a dump can be written when no more
 * can be had. */
#include "lib/private/private.h"

#include <errno.h>
#define ZLIB_CONST
#include <zlib.h>

enum { LEVEL = 1, WINDOW_BITS = 15, GZIP_FORMAT = 16, MEMORY_LEVEL = 8, OS_UNIX = 3 };

static _Alignas(64) unsigned char memory[640 << 10]; /* zlib needs 262 KiB, and zlib-ng more */
static size_t memory_used;
static z_stream stream;
static gz_header header;

static void *take(void *opaque, unsigned items, unsigned size)
{
	size_t start = memory_used;

	(void)opaque;
	memory_used += round_up((size_t)items * size, 64);
	return memory_used <= sizeof(memory) ? memory + start : NULL;
}

static void give_back(void *opaque, void *address)
{
	(void)opaque, (void)address;
}

int gzip_begin(const char *comment)
{
	memory_used = 0;
	stream = (z_stream){ .zalloc = take, .zfree = give_back };
	header = (gz_header){ .os = OS_UNIX, .comment = (Bytef *)comment };
	if (deflateInit2(&stream, LEVEL, Z_DEFLATED, WINDOW_BITS + GZIP_FORMAT, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return -ENOMEM;
	return deflateSetHeader(&stream, &header) == Z_OK ? 0 : -EIO;
}

int gzip_write(const void *data, size_t size, bool last, private_output *output)
{
	static unsigned char packed[64 << 10];

	stream.next_in = data;
	stream.avail_in = (uInt)size;
	do {
		stream.next_out = packed;
		stream.avail_out = sizeof(packed);
		if (deflate(&stream, last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR)
			return -EIO;

		size_t length = sizeof(packed) - stream.avail_out;
		int rc = length ? output(packed, length) : 0;

		if (rc < 0)
			return rc;
	} while (!stream.avail_out);
	return 0;
}
