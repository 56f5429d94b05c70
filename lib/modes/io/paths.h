/* paths.h - the sites that stand for files. Their number is bounded: the files beyond the bound are grouped
 * by folder, as "FOLDER/[other files]". Any thread may call. Signal-safe. Each function returns 0 when there
 * is no memory. */
#ifndef LIB_MODES_IO_PATHS_H
#define LIB_MODES_IO_PATHS_H

#include "lib/base/base.h"

/* Must come before the rest. Returns false when there is no memory. */
bool paths_start(void);

/* `path` is absolute and has no symbolic links. It may be overwritten. Its buffer has PATH_MAX bytes. */
uint32_t paths_of_file(char *path);

/* The same, but returns 0 unless paths_of_file() has given this very path a site of its own. */
uint32_t paths_find(const char *path);

/* For what is no file. `name` is in brackets, and is one of a few. */
uint32_t paths_of_other(const char *name);

/* The path of a file that has a site of its own, or NULL. */
const char *paths_name(uint32_t site);

#endif
