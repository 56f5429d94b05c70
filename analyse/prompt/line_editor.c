#include "analyse/prompt/line_editor.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analyse/base/strings.h"

#ifdef HAVE_LIBEDIT
#include <editline/readline.h>

/* libedit's callbacks take no context, so they find it here. */
static struct {
	completer *complete;
	void *context;
	const char *const *words;
} completion;

static char *next_match(const char *start, int state)
{
	(void)state;
	while (*completion.words && !string_starts(*completion.words, start))
		completion.words++;
	return *completion.words ? strdup(*completion.words++) : NULL;
}

static char **find_matches(const char *start, int at, int end)
{
	(void)end;
	rl_attempted_completion_over = 1; /* keeps libedit from offering file names */
	completion.words = completion.complete(completion.context, rl_line_buffer, at);
	return rl_completion_matches(start, next_match);
}

static char *read_edited(const char *prompt, completer *complete, void *context)
{
	static char blank[] = " ";

	completion.complete = complete;
	completion.context = context;
	setlocale(LC_CTYPE, "");
	rl_readline_name = "ipp-analyse";
	rl_basic_word_break_characters = rl_completer_word_break_characters = blank;
	rl_attempted_completion_function = find_matches;
	char *line = readline(prompt);
	setlocale(LC_CTYPE, "C");
	if (line && *line)
		add_history(line);
	return line;
}
#endif

char *line_editor_read(const char *prompt, completer *complete, void *context)
{
	char *line = NULL;
	size_t size;

#ifdef HAVE_LIBEDIT
	if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		return read_edited(prompt, complete, context);
#else
	(void)complete;
	(void)context;
#endif
	if (isatty(STDIN_FILENO))
		fputs(prompt, stderr);
	if (getline(&line, &size, stdin) >= 0)
		return line;
	free(line);
	return NULL;
}
