/* program.h - looks at a program before it is started. Shared with the launcher. Allocates nothing and is no
 * cancellation point, as the exec hooks need; changes errno. */
#ifndef LIB_OPTIONS_PROGRAM_H
#define LIB_OPTIONS_PROGRAM_H

#include <limits.h>

/* Searches PATH as execvp() does. Returns 0, or the error number that execvp() would fail with. */
int program_find(const char *name, char path[PATH_MAX]);

/* Says why the library cannot be preloaded into the program, or into a script's interpreter:
 * a static string that follows the program's name. NULL if it can. */
const char *program_obstacle(const char *path);

#endif
