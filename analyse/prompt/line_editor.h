/* line_editor.h - reads the prompt's commands. On a terminal it uses libedit, if that was there at build
 * time, and otherwise getline(). libedit's state is global, so only one thread may use this. */
#ifndef ANALYSE_PROMPT_LINE_EDITOR_H
#define ANALYSE_PROMPT_LINE_EDITOR_H

/* Returns the words, up to a NULL, that may stand at byte `at` of the line. The caller does not free them. */
typedef const char *const *completer(void *context, const char *line, int at);

/* Returns the next line, for free(), or NULL at the end. The prompt is shown only on a terminal. */
char *line_editor_read(const char *prompt, completer *complete, void *context);

#endif
