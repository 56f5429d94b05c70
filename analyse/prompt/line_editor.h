/* line_editor.h - reads commands: through libedit on a terminal, if it was there at build time, and otherwise
 * plainly. Its state is the process's. */
#ifndef ANALYSE_PROMPT_LINE_EDITOR_H
#define ANALYSE_PROMPT_LINE_EDITOR_H

#include <stdint.h>

/* Returns the words, up to a NULL, that may stand at byte `at` of the line. They stay the callee's. */
typedef const char *const *completer(void *context, const char *line, int at);

/* Returns the next line, for free(), or NULL at the end. The prompt is shown only on a terminal. */
char *line_editor_read(const char *prompt, completer *complete, void *context);

#endif
