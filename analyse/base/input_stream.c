#include "analyse/base/input_stream.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>
#ifdef HAVE_BZIP2
#include <bzlib.h>
#endif

#include "analyse/base/array.h"
#include "analyse/base/progress.h"

enum step { STEP_MORE, STEP_END, STEP_CORRUPT };

struct span {
	char *at;
	size_t size;
};

struct codec {
	const char *name, *magic;
	bool (*start)(struct source *source); /* NULL if it cannot be read */
	enum step (*step)(struct source *source, struct span *out);
	void (*stop)(struct source *source);
};

struct source {
	FILE *stream;
	const struct codec *codec; /* NULL for plain bytes */
	bool recognised, in_member, ended, has_excess, failed;
	struct error fault;
	uint64_t size, consumed, produced;
	struct span in;
	struct span peeked; /* what is left of `start` */
	z_stream gzip;
#ifdef HAVE_BZIP2
	bz_stream bzip2;
#endif
	char buffer[64 * 1024], start[SOURCE_PEEK_SIZE];
};

static void advance(struct span *span, size_t left)
{
	span->at += span->size - left;
	span->size = left;
}

static bool gzip_start(struct source *source)
{
	return inflateInit2(&source->gzip, 16 + MAX_WBITS) == Z_OK;
}

static enum step gzip_step(struct source *source, struct span *out)
{
	z_stream *z = &source->gzip;

	z->next_in = (Bytef *)source->in.at;
	z->avail_in = (uInt)source->in.size;
	z->next_out = (Bytef *)out->at;
	z->avail_out = (uInt)out->size;
	int rc = inflate(z, Z_NO_FLUSH);
	advance(&source->in, z->avail_in);
	advance(out, z->avail_out);
	return rc == Z_STREAM_END ? STEP_END : rc == Z_OK || rc == Z_BUF_ERROR ? STEP_MORE : STEP_CORRUPT;
}

static void gzip_stop(struct source *source)
{
	inflateEnd(&source->gzip);
}

#ifdef HAVE_BZIP2
static bool bzip2_start(struct source *source)
{
	return BZ2_bzDecompressInit(&source->bzip2, 0, 0) == BZ_OK;
}

static enum step bzip2_step(struct source *source, struct span *out)
{
	bz_stream *bz = &source->bzip2;

	bz->next_in = source->in.at;
	bz->avail_in = (unsigned)source->in.size;
	bz->next_out = out->at;
	bz->avail_out = (unsigned)out->size;
	int rc = BZ2_bzDecompress(bz);
	advance(&source->in, bz->avail_in);
	advance(out, bz->avail_out);
	return rc == BZ_STREAM_END ? STEP_END : rc == BZ_OK ? STEP_MORE : STEP_CORRUPT;
}

static void bzip2_stop(struct source *source)
{
	BZ2_bzDecompressEnd(&source->bzip2);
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

struct source *source_open(FILE *stream)
{
	struct source *source = allocate(1, sizeof(*source));
	struct stat file;

	source->stream = stream;
	source->in.at = source->buffer;
	if (fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode))
		source->size = (uint64_t)file.st_size;
	return source;
}

void source_close(struct source *source)
{
	if (source->in_member)
		source->codec->stop(source);
	free(source);
}

/* Unless the input ends, leaves enough waiting to recognise any codec. */
static int refill(struct source *source)
{
	if (source->in.size >= LONGEST_MAGIC || feof(source->stream))
		return 0;
	source->in.at = memmove(source->buffer, source->in.at, source->in.size);
	size_t got = fread(source->buffer + source->in.size, 1, sizeof(source->buffer) - source->in.size,
			   source->stream);
	source->in.size += got;
	source->consumed += got;
	return ferror(source->stream) ? error_set(&source->fault, "cannot read: %s", strerror(errno)) : 0;
}

static bool at_magic(const struct source *source, const struct codec *codec)
{
	size_t length = strlen(codec->magic);

	return source->in.size >= length && !memcmp(source->in.at, codec->magic, length);
}

/* Compressed members may follow one another. */
static int start_member(struct source *source)
{
	const struct codec *codec = source->codec;

	if (source->in.size && !*source->in.at) {
		advance(&source->in, source->in.size - 1);
		return 0;
	}
	if (!at_magic(source, codec)) {
		source->ended = true;
		source->has_excess = source->in.size > 0;
		return 0;
	}
	if (!codec->start)
		return error_set(&source->fault, "cannot read %s files; unpack it first", codec->name);
	if (!codec->start(source))
		return error_set(&source->fault, "out of memory");
	source->in_member = true;
	return 0;
}

static int decompress(struct source *source, struct span *out)
{
	size_t room = out->size, waiting = source->in.size;
	enum step step = source->codec->step(source, out);

	source->produced += room - out->size;
	if (step == STEP_CORRUPT)
		return error_set(&source->fault, "the %s data is corrupt, here or earlier",
				 source->codec->name);
	if (source->produced > SOURCE_ALLOWANCE + SOURCE_MAX_RATIO * source->consumed)
		return error_set(&source->fault,
				 "the %s data expands more than %d times, as no real dump does",
				 source->codec->name, SOURCE_MAX_RATIO);
	if (step == STEP_END) {
		source->codec->stop(source);
		source->in_member = false;
	} else if (!waiting && room == out->size) {
		return error_set(&source->fault, "truncated: the %s data ends early", source->codec->name);
	}
	return 0;
}

static int produce(struct source *source, struct span *out)
{
	if (refill(source) < 0)
		return -1;
	for (size_t i = 0; !source->recognised && i < LENGTH(codecs); i++)
		if (at_magic(source, &codecs[i]))
			source->codec = &codecs[i];
	source->recognised = true;
	if (source->codec)
		return source->in_member ? decompress(source, out) : start_member(source);

	size_t size = source->in.size < out->size ? source->in.size : out->size;
	memcpy(out->at, source->in.at, size);
	advance(&source->in, source->in.size - size);
	advance(out, out->size - size);
	source->ended = size == 0;
	return 0;
}

const char *source_peek(struct source *source, size_t *size)
{
	struct span out = { source->start, sizeof(source->start) };

	while (out.size && !source->ended && !source->failed)
		source->failed = produce(source, &out) < 0;
	*size = sizeof(source->start) - out.size;
	source->peeked = (struct span){ source->start, *size };
	return source->start;
}

ssize_t source_read(struct source *source, char *buffer, size_t size, struct error *err)
{
	struct span out = { buffer, size };

	if (source->peeked.size) {
		size = size < source->peeked.size ? size : source->peeked.size;
		memcpy(buffer, source->peeked.at, size);
		advance(&source->peeked, source->peeked.size - size);
		return (ssize_t)size;
	}
	while (out.size == size && !source->ended && !source->failed)
		source->failed = produce(source, &out) < 0;
	progress_update(source->consumed, source->size);
	if (out.size == size && source->failed)
		return error_set(err, "%s", source->fault.message);
	return (ssize_t)(size - out.size);
}

bool source_has_excess(const struct source *source)
{
	return source->has_excess;
}
