/* output_target.h - tells whether a dump goes to a file, a stream or a command, and prepares its path. The
 * launcher and the library both use this. It is signal-safe but not re-entrant, so in the library only the
 * thread that is writing a dump may call. Each int result is 0 or minus an error number. */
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

/* Replaces `path` with the end of its chain of symbolic links. The last link may dangle. */
int output_target_follow_links(char path[PATH_MAX]);

/* Creates a temporary file in the folder of the absolute `path`, stores its name, and returns its descriptor.
 */
int output_target_temporary(const struct run *run, const char *path, char temporary[PATH_MAX]);

/* Makes the folders that the absolute `path` needs. `path` is changed during the call, and restored. */
int output_target_make_folders(char path[PATH_MAX]);

/* Makes the output's folder, and finds out whether the output can be written, without touching that file. */
int output_target_check(const struct options *options, const struct output_pattern_owner *owner);

#endif
