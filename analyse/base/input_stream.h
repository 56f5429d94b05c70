/* input_stream.h - the bytes of one input, decompressed if its content is gzip or bzip2. The file's name does
 * not matter. */
#ifndef ANALYSE_BASE_INPUT_STREAM_H
#define ANALYSE_BASE_INPUT_STREAM_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "analyse/base/error.h"

/* Real dumps shrink about tenfold. Input that expands by more than this ratio, plus the allowance in bytes,
 * is refused as a decompression bomb. */
#define INPUT_STREAM_MAX_RATIO 200
#define INPUT_STREAM_ALLOWANCE (32 << 20)

#define INPUT_STREAM_PEEK_SIZE (64 << 10)

struct input_stream;

/* The file stays the caller's. */
struct input_stream *input_stream_open(FILE *file);
void input_stream_close(struct input_stream *input);

/* Returns how many bytes were stored, 0 at the end, or -1 with a message that does not name the file.
 * All that could be read before a fault is returned first. */
ssize_t input_stream_read(struct input_stream *input, char *buffer, size_t size, struct error *err);

/* Returns the first bytes, up to INPUT_STREAM_PEEK_SIZE, without consuming them. Call it at most once, and
 * before input_stream_read(). */
const char *input_stream_peek(struct input_stream *input, size_t *size);

/* Whether something other than padding followed the compressed data. */
bool input_stream_has_excess(const struct input_stream *input);

#endif
