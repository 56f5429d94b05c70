/* program.h - looks at a program's file before it is started. The launcher and the exec hooks both use this.
 * As the hooks require, nothing here allocates or is a cancellation point. It does change errno. */
#ifndef LIB_OPTIONS_PROGRAM_H
#define LIB_OPTIONS_PROGRAM_H

#include <limits.h>

/* Returns 0 if the file may be executed, or else an error number. `folder` is as for openat(). */
int program_check(int folder, const char *path);

/* Searches PATH as execvp() does. Returns 0, or the error number that execvp() would fail with. */
int program_find(const char *name, char path[PATH_MAX]);

/* Says why the library cannot be preloaded into the program, or into a script's interpreter. The result is a
 * static string that follows the program's name in a message, such as "is statically linked". Returns NULL if
 * nothing is in the way. */
const char *program_obstacle(const char *path);

#endif
