#include "analyse/base/gzip_output.h"

#include <zlib.h>
#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

#include "analyse/base/array.h"
#include "analyse/base/libiberty.h"

struct gzip_output {
	FILE *out;
	void (*compress)(struct gzip_output *gzip, const char *bytes, uint32_t size); /* 0 bytes end it */
	z_stream zlib;
#ifdef HAVE_ISAL
	struct isal_zstream isal;
	uint8_t isal_tables[ISAL_DEF_LVL1_DEFAULT];
#endif
	unsigned char block[64 * 1024];
	char buffer[64 * 1024];
};

static void compress_with_zlib(struct gzip_output *gzip, const char *bytes, uint32_t size)
{
	z_stream *z = &gzip->zlib;

	z->next_in = (Bytef *)bytes;
	z->avail_in = size;
	do {
		z->next_out = gzip->block;
		z->avail_out = sizeof(gzip->block);
		deflate(z, size ? Z_NO_FLUSH : Z_FINISH);
		fwrite(gzip->block, 1, sizeof(gzip->block) - z->avail_out, gzip->out);
	} while (!z->avail_out);
	if (!size)
		deflateEnd(z);
}

static void start_zlib(struct gzip_output *gzip, int level)
{
	enum { USUAL_MEM_LEVEL = 8 };

	gzip->compress = compress_with_zlib;
	if (deflateInit2(&gzip->zlib, level, Z_DEFLATED, 16 + MAX_WBITS, USUAL_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		xmalloc_failed(0);
}

#ifdef HAVE_ISAL
static void compress_with_isal(struct gzip_output *gzip, const char *bytes, uint32_t size)
{
	struct isal_zstream *z = &gzip->isal;

	z->next_in = (uint8_t *)bytes;
	z->avail_in = size;
	z->end_of_stream = !size;
	do {
		z->next_out = gzip->block;
		z->avail_out = sizeof(gzip->block);
		isal_deflate(z);
		fwrite(gzip->block, 1, sizeof(gzip->block) - z->avail_out, gzip->out);
	} while (size ? z->avail_in != 0 : z->internal_state.state != ZSTATE_END);
}

/* On the flat profiles of ranks, ISA-L is four times as fast as zlib's first level, and its result smaller.
 */
static void start_quick(struct gzip_output *gzip)
{
	gzip->compress = compress_with_isal;
	isal_deflate_init(&gzip->isal);
	gzip->isal.gzip_flag = IGZIP_GZIP;
	gzip->isal.level = 1;
	gzip->isal.level_buf = gzip->isal_tables;
	gzip->isal.level_buf_size = sizeof(gzip->isal_tables);
}
#else
static void start_quick(struct gzip_output *gzip)
{
	start_zlib(gzip, Z_BEST_SPEED);
}
#endif

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
	struct gzip_output *gzip = cookie;

	for (size_t done = 0; done < size && !ferror(gzip->out); done += sizeof(gzip->buffer))
		gzip->compress(
			gzip, bytes + done,
			(uint32_t)(size - done < sizeof(gzip->buffer) ? size - done : sizeof(gzip->buffer)));
	return (ssize_t)size;
}

static int finish(void *cookie)
{
	struct gzip_output *gzip = cookie;

	gzip->compress(gzip, gzip->buffer, 0);
	free(gzip);
	return 0;
}

FILE *gzip_output_open(FILE *out, bool is_quick)
{
	struct gzip_output *gzip = allocate(1, sizeof(*gzip));
	FILE *stream =
		fopencookie(gzip, "w", (cookie_io_functions_t){ .write = write_bytes, .close = finish });

	if (!stream)
		xmalloc_failed(0);
	gzip->out = out;
	if (is_quick)
		start_quick(gzip);
	else
		start_zlib(gzip, Z_DEFAULT_COMPRESSION);
	setvbuf(stream, gzip->buffer, _IOFBF, sizeof(gzip->buffer));
	return stream;
}
