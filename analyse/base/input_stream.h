/* input_stream.h - the bytes of one input, decompressed if it is gzip or bzip2. The content decides, not the name.
 */
#ifndef ANALYSE_BASE_INPUT_STREAM_H
#define ANALYSE_BASE_INPUT_STREAM_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "analyse/base/error.h"

/* Real dumps shrink about tenfold. Beyond the allowance, a far higher ratio is refused as a bomb. */
#define SOURCE_MAX_RATIO 200
#define SOURCE_ALLOWANCE (32 << 20)

#define SOURCE_PEEK_SIZE (64 << 10)

struct source;

/* The stream stays the caller's. */
struct source *source_open(FILE *stream);
void source_close(struct source *source);

/* Returns how many bytes were stored, 0 at the end, or -1 with a cause that names no file.
 * All that could be read before a fault is returned first. */
ssize_t source_read(struct source *source, char *buffer, size_t size, struct error *err);

/* Returns the first bytes, up to SOURCE_PEEK_SIZE, which source_read() still gives. Call it before that,
 * once. */
const char *source_peek(struct source *source, size_t *size);

/* Whether something other than padding followed the compressed data. */
bool source_has_excess(const struct source *source);

#endif
