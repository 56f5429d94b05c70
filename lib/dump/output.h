/* output.h - sends a dump to a file, a stream or a command. The caller holds the dump lock. */
#ifndef LIB_DUMP_OUTPUT_H
#define LIB_DUMP_OUTPUT_H

#include "lib/dump/dump_names.h"

#include <errno.h>

/* Fills an open file, as contents_write() does. */
typedef int output_contents(int fd, bool compress);

/* The error for a file that is left alone because of dump_names_is_of_rival(). */
enum { OUTPUT_HAS_RIVAL = -EALREADY };

/* Returns 0, or minus an error number. After a failure, an earlier file of that name is as it was. */
int output_write(const struct destination *destination, output_contents *writer);

#endif
