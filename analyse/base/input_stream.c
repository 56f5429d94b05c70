#include "analyse/base/input_stream.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif
#ifdef HAVE_BZIP2
#include <bzlib.h>
#endif

#include "analyse/base/array.h"
#include "analyse/base/progress.h"

enum codec_status { CODEC_MORE, CODEC_END, CODEC_CORRUPT };

struct byte_span {
	char *at;
	size_t size;
};

/* A kind of compression, which is recognised by the bytes that it starts with. */
struct codec {
	const char *name, *magic;
	bool (*start)(struct input_stream *input); /* NULL if this build cannot read it */
	enum codec_status (*step)(struct input_stream *input, struct byte_span *out);
	void (*stop)(struct input_stream *input);
};

struct input_stream {
	FILE *file;
	const struct codec *codec; /* NULL for plain bytes */
	bool recognised, in_member, ended, has_excess, failed;
	struct error fault;
	uint64_t size, consumed, produced;
	struct byte_span in;
	struct byte_span peeked; /* what is left of `start` */
#ifdef HAVE_ISAL
	struct inflate_state gzip;
	struct isal_gzip_header gzip_header;
	bool has_gzip_header;
#else
	z_stream gzip;
#endif
#ifdef HAVE_BZIP2
	bz_stream bzip2;
#endif
	char buffer[64 * 1024], start[INPUT_STREAM_PEEK_SIZE];
};

static void skip_until_left(struct byte_span *span, size_t left)
{
	span->at += span->size - left;
	span->size = left;
}

#ifdef HAVE_ISAL
/* ISA-L inflates a dump in two fifths of zlib's time. */
static bool gzip_start(struct input_stream *input)
{
	isal_inflate_init(&input->gzip);
	isal_gzip_header_init(&input->gzip_header);
	input->gzip.crc_flag = ISAL_GZIP_NO_HDR_VER;
	input->has_gzip_header = false;
	return true;
}

/* The header is read apart, since isal_inflate() forgets its flags if it does not come in one piece. */
static enum codec_status gzip_step(struct input_stream *input, struct byte_span *out)
{
	struct inflate_state *z = &input->gzip;
	int rc = ISAL_DECOMP_OK;

	z->next_in = (uint8_t *)input->in.at;
	z->avail_in = (uint32_t)input->in.size;
	z->next_out = (uint8_t *)out->at;
	z->avail_out = (uint32_t)out->size;
	if (!input->has_gzip_header)
		rc = isal_read_gzip_header(z, &input->gzip_header);
	input->has_gzip_header = rc == ISAL_DECOMP_OK;
	if (input->has_gzip_header)
		rc = isal_inflate(z);
	if (rc >= 0) /* after corrupt data, avail_in may have gone below zero */
		skip_until_left(&input->in, z->avail_in);
	skip_until_left(out, z->avail_out);
	return rc < 0 ? CODEC_CORRUPT : z->block_state == ISAL_BLOCK_FINISH ? CODEC_END : CODEC_MORE;
}

static void gzip_stop(struct input_stream *input)
{
	(void)input;
}
#else
static bool gzip_start(struct input_stream *input)
{
	return inflateInit2(&input->gzip, 16 + MAX_WBITS) == Z_OK;
}

static enum codec_status gzip_step(struct input_stream *input, struct byte_span *out)
{
	z_stream *z = &input->gzip;

	z->next_in = (Bytef *)input->in.at;
	z->avail_in = (uInt)input->in.size;
	z->next_out = (Bytef *)out->at;
	z->avail_out = (uInt)out->size;
	int rc = inflate(z, Z_NO_FLUSH);
	skip_until_left(&input->in, z->avail_in);
	skip_until_left(out, z->avail_out);
	return rc == Z_STREAM_END ? CODEC_END : rc == Z_OK || rc == Z_BUF_ERROR ? CODEC_MORE : CODEC_CORRUPT;
}

static void gzip_stop(struct input_stream *input)
{
	inflateEnd(&input->gzip);
}
#endif

#ifdef HAVE_BZIP2
static bool bzip2_start(struct input_stream *input)
{
	return BZ2_bzDecompressInit(&input->bzip2, 0, 0) == BZ_OK;
}

static enum codec_status bzip2_step(struct input_stream *input, struct byte_span *out)
{
	bz_stream *bz = &input->bzip2;

	bz->next_in = input->in.at;
	bz->avail_in = (unsigned)input->in.size;
	bz->next_out = out->at;
	bz->avail_out = (unsigned)out->size;
	int rc = BZ2_bzDecompress(bz);
	skip_until_left(&input->in, bz->avail_in);
	skip_until_left(out, bz->avail_out);
	return rc == BZ_STREAM_END ? CODEC_END : rc == BZ_OK ? CODEC_MORE : CODEC_CORRUPT;
}

static void bzip2_stop(struct input_stream *input)
{
	BZ2_bzDecompressEnd(&input->bzip2);
}
#endif

enum { LONGEST_MAGIC = 5 };

static const struct codec codecs[] = {
	{ "gzip", "\x1f\x8b", gzip_start, gzip_step, gzip_stop },
#ifdef HAVE_BZIP2
	{ "bzip2", "BZh", bzip2_start, bzip2_step, bzip2_stop },
#else
	{ .name = "bzip2", .magic = "BZh" },
#endif
	{ .name = "xz", .magic = "\3757zXZ" },
	{ .name = "zstd", .magic = "\x28\xb5\x2f\xfd" },
	{ .name = "zip", .magic = "PK\3\4" },
};

struct input_stream *input_stream_open(FILE *file)
{
	struct input_stream *input = allocate(1, sizeof(*input));
	struct stat status;

	input->file = file;
	input->in.at = input->buffer;
	if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode))
		input->size = (uint64_t)status.st_size;
	return input;
}

void input_stream_close(struct input_stream *input)
{
	if (input->in_member)
		input->codec->stop(input);
	free(input);
}

/* Reads from the file until enough bytes are waiting to recognise any codec, or the file ends. */
static int refill(struct input_stream *input)
{
	if (input->in.size >= LONGEST_MAGIC || feof(input->file))
		return 0;
	input->in.at = memmove(input->buffer, input->in.at, input->in.size);
	size_t got =
		fread(input->buffer + input->in.size, 1, sizeof(input->buffer) - input->in.size, input->file);
	input->in.size += got;
	input->consumed += got;
	return ferror(input->file) ? error_set(&input->fault, "cannot read: %s", strerror(errno)) : 0;
}

static bool at_magic(const struct input_stream *input, const struct codec *codec)
{
	size_t length = strlen(codec->magic);

	return input->in.size >= length && !memcmp(input->in.at, codec->magic, length);
}

/* Starts the next compressed stream, which gzip calls a member. A file may hold several in a row, with zero
 * bytes as padding. */
static int start_member(struct input_stream *input)
{
	const struct codec *codec = input->codec;

	if (input->in.size && !*input->in.at) {
		skip_until_left(&input->in, input->in.size - 1);
		return 0;
	}
	if (!at_magic(input, codec)) {
		input->ended = true;
		input->has_excess = input->in.size > 0;
		return 0;
	}
	if (!codec->start)
		return error_set(&input->fault, "cannot read %s files; unpack it first", codec->name);
	if (!codec->start(input))
		return error_set(&input->fault, "out of memory");
	input->in_member = true;
	return 0;
}

static int decompress(struct input_stream *input, struct byte_span *out)
{
	size_t room = out->size, waiting = input->in.size;
	enum codec_status step = input->codec->step(input, out);

	input->produced += room - out->size;
	if (step == CODEC_CORRUPT)
		return error_set(&input->fault, "the %s data is corrupt, here or earlier",
				 input->codec->name);
	if (input->produced > INPUT_STREAM_ALLOWANCE + INPUT_STREAM_MAX_RATIO * input->consumed)
		return error_set(&input->fault,
				 "the %s data expands more than %d times, as no real dump does",
				 input->codec->name, INPUT_STREAM_MAX_RATIO);
	if (step == CODEC_END) {
		input->codec->stop(input);
		input->in_member = false;
	} else if (!waiting && room == out->size) {
		return error_set(&input->fault, "truncated: the %s data ends early", input->codec->name);
	}
	return 0;
}

/* Takes one step towards filling `out`, which may yield no bytes. A failure is left in input->fault. */
static int produce(struct input_stream *input, struct byte_span *out)
{
	if (refill(input) < 0)
		return -1;
	for (size_t i = 0; !input->recognised && i < LENGTH(codecs); i++)
		if (at_magic(input, &codecs[i]))
			input->codec = &codecs[i];
	input->recognised = true;
	if (input->codec)
		return input->in_member ? decompress(input, out) : start_member(input);

	size_t size = input->in.size < out->size ? input->in.size : out->size;
	memcpy(out->at, input->in.at, size);
	skip_until_left(&input->in, input->in.size - size);
	skip_until_left(out, out->size - size);
	input->ended = size == 0;
	return 0;
}

const char *input_stream_peek(struct input_stream *input, size_t *size)
{
	struct byte_span out = { input->start, sizeof(input->start) };

	while (out.size && !input->ended && !input->failed)
		input->failed = produce(input, &out) < 0;
	*size = sizeof(input->start) - out.size;
	input->peeked = (struct byte_span){ input->start, *size };
	return input->start;
}

ssize_t input_stream_read(struct input_stream *input, char *buffer, size_t size, struct error *err)
{
	struct byte_span out = { buffer, size };

	if (input->peeked.size) {
		size = size < input->peeked.size ? size : input->peeked.size;
		memcpy(buffer, input->peeked.at, size);
		skip_until_left(&input->peeked, input->peeked.size - size);
		return (ssize_t)size;
	}
	while (out.size == size && !input->ended && !input->failed)
		input->failed = produce(input, &out) < 0;
	progress_update(input->consumed, input->size);
	if (out.size == size && input->failed)
		return error_set(err, "%s", input->fault.message);
	return (ssize_t)(size - out.size);
}

bool input_stream_has_excess(const struct input_stream *input)
{
	return input->has_excess;
}
