/* output.h - brings a dump to a file, a stream or a command. For the thread that has the turn to dump. */
#ifndef LIB_DUMP_OUTPUT_H
#define LIB_DUMP_OUTPUT_H

#include "lib/dump/names.h"

/* Returns 0, or minus an error number. After a failure, an earlier file of that name is as it was. */
int output_write(const struct destination *destination);

#endif
