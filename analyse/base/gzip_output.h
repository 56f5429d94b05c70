/* gzip_output.h - a stream that compresses what is written to it, with gzip. */
#ifndef ANALYSE_BASE_GZIP_OUTPUT_H
#define ANALYSE_BASE_GZIP_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* Returns a stream for fclose(), which ends the compressed data and leaves `out` open. A failure to write is
 * left in ferror(out). With `is_quick`, speed counts for more than size. */
FILE *gzip_output_open(FILE *out, bool is_quick);

#endif
