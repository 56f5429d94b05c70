/* output_target.h - what kind of place a dump goes to. Shared with the launcher. Signal-safe, but not
 * re-entrant: in the library, only the thread that is writing a dump calls. */
#ifndef LIB_OPTIONS_OUTPUT_TARGET_H
#define LIB_OPTIONS_OUTPUT_TARGET_H

#include "lib/options/output_pattern.h"

#include <limits.h>

enum output_target_kind {
	OUTPUT_FILE,    /* written under another name, then renamed */
	OUTPUT_STREAM,  /* a device, a named pipe or a descriptor: written in place */
	OUTPUT_COMMAND, /* "|command" */
};

/* `path` is absolute or a command. */
enum output_target_kind output_target_kind(const char *path);

/* Follows `path` through symbolic links, in place; the last may dangle. Returns 0 or minus an error. */
int output_target_follow_links(char path[PATH_MAX]);

/* Makes a name for a temporary file in the folder of the absolute `path`. */
int output_target_temporary(const struct run *run, const char *path, char temporary[PATH_MAX]);

/* Makes the folders that the absolute `path` needs. It is changed only meanwhile. */
int output_target_make_folders(char path[PATH_MAX]);

/* Makes the output's folder and finds out, without changing it, whether the output can be written. */
int output_target_check(const struct options *options, const struct output_pattern_owner *owner);

#endif
