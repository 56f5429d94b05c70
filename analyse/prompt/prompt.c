/* prompt.c - --interactive: loads the profiles once, then reads commands from standard input and writes their
 * reports to standard output. The command line gives the first settings. */
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "analyse/base/digits.h"
#include "analyse/base/pattern.h"
#include "analyse/base/progress.h"
#include "analyse/driver/analysis.h"
#include "analyse/load/inputs.h"
#include "analyse/prompt/line_editor.h"

#define BLANKS " \t\r\n"

enum { DEFAULT_TOP = 10 };

extern const struct format call_graph_format, files_format, flame_format, flat_format, list_format,
	messages_format, overview_format, peek_format, summary_format, tree_format;

struct prompt {
	const struct loaded_profiles *loaded;
	struct request settings;
	bool ended;
	TABLE(const char *) functions; /* for completion */
	ARRAY(const char *) words;     /* likewise */
};

/* One command as it was typed. */
struct invocation {
	struct prompt *prompt;
	const struct prompt_command *command;
	char *argument;
	struct request request; /* the settings, and what this command adds */
	struct error *err;
};

struct prompt_command {
	const char *name, *argument, *help;
	int (*run)(struct invocation *call);
	const struct format *format; /* NULL if the command makes no report */
};

static int write_report(struct invocation *call)
{
	struct notes notes = { .strings = call->prompt->loaded->run.strings };
	struct output out;

	call->request.format = call->command->format;
	if (!format_takes_keys(call->request.format)) {
		call->request.keys.count = 0;
		call->request.split_recursion = false;
	}
	if (output_guard_open(&call->request, &out, call->err) < 0)
		return -1;
	int rc = run_report(call->prompt->loaded, &call->request, &notes, &out, call->err);
	notes_free(&notes);
	return output_finish(&out, rc, call->err);
}

/* These reports choose their own counters, and make no comparison. */
static int run_on_job(struct invocation *call)
{
	const struct format *format = call->command->format;

	call->request.counter = NULL;
	if (call->request.baseline || call->request.use_peak)
		return error_set(call->err, "takes neither --baseline nor --value peak");
	if (format->check_options && format->check_options(&call->request, call->err) < 0)
		return -1;
	return write_report(call);
}

static int run_top(struct invocation *call)
{
	call->request.options.limit = call->request.options.limit ?: DEFAULT_TOP;
	for (char *rest, *word = strtok_r(call->argument, BLANKS, &rest); word;
	     word = strtok_r(NULL, BLANKS, &rest))
		if (!strcasecmp(word, "-cum") || !strcasecmp(word, "--cum"))
			call->request.options.sort = SORT_TOTAL;
		else if (!digits_parse_decimal(word, &call->request.options.limit))
			return error_set(call->err, "'%s' is neither a number nor -cum", word);
	return write_report(call);
}

static int run_list(struct invocation *call)
{
	call->request.options.argument = call->argument;
	return *call->argument ? write_report(call) : error_set(call->err, "needs a pattern");
}

/* Without > FILE, a picture goes to the first of profile001.svg, profile002.svg and so on that does not
 * exist. */
static int run_picture(struct invocation *call)
{
	const char *type = call->command->format == &call_graph_format ? call->command->name : "svg";

	call->request.options.argument = type;
	for (unsigned number = 1; !call->request.output; number++) {
		const char *name =
			strings_format(call->prompt->loaded->run.strings, "profile%03u.%s", number, type);

		if (access(name, F_OK) != 0)
			call->request.output = name;
	}
	if (write_report(call) < 0)
		return -1;
	if (strcmp(call->request.output, "-") != 0)
		printf("Wrote %s\n", call->request.output);
	return 0;
}

static int run_filter(struct invocation *call)
{
	if (pattern_validate(call->argument, call->err) < 0)
		return -1;
	for (enum filter filter = 0; filter < FILTERS; filter++)
		if (!strcmp(filter_names[filter], call->command->name))
			call->prompt->settings.selection.patterns[filter] =
				*call->argument
					? strings_intern(call->prompt->loaded->run.strings, call->argument)
					: NULL;
	return 0;
}

static int run_counter(struct invocation *call)
{
	const struct profile *run = &call->prompt->loaded->run;
	uint32_t column;

	if (inputs_find_counter(run, "the inputs", *call->argument ? call->argument : call->request.counter,
				&column, call->err) < 0)
		return -1;
	call->prompt->settings.counter = run->columns.items[column].counter.name;
	for (uint32_t i = 0; !*call->argument && i < run->columns.count; i++)
		text_put_line(i == column ? "* " : "  ", run->columns.items[i].counter.name, stdout);
	return 0;
}

static int run_quit(struct invocation *call)
{
	call->prompt->ended = true;
	return 0;
}

static int run_help(struct invocation *call);

static const struct prompt_command commands[] = {
	{ "top", "[N] [-cum]", "the N functions that cost most; 10 by default, 0 for all", run_top,
	  &flat_format },
	{ "list", "PATTERN", "their source, with each line's cost", run_list, &list_format },
	{ "peek", "PATTERN", "their callers and callees", run_list, &peek_format },
	{ "tree", "", "the call tree", write_report, &tree_format },
	{ "summary", "", "the run on one screen", write_report, &summary_format },
	{ "overview", "", "is the job efficient, and what to look at first", run_on_job, &overview_format },
	{ "messages", "", "MPI's calls, sizes and pairs of ranks", run_on_job, &messages_format },
	{ "files", "", "time, bytes and requests by file", run_on_job, &files_format },
	{ "svg", "", "the call graph, to a file", run_picture, &call_graph_format },
	{ "png", "", "the same, as PNG", run_picture, &call_graph_format },
	{ "flame", "", "the flame graph, to a file", run_picture, &flame_format },
	{ "focus", "[PATTERN]", "keep only the stacks through it; without one, all again", run_filter, NULL },
	{ "ignore", "[PATTERN]", "leave out the stacks through it", run_filter, NULL },
	{ "hide", "[PATTERN]", "leave out these frames", run_filter, NULL },
	{ "thread", "[PATTERN]", "keep only these threads", run_filter, NULL },
	{ "counter", "[NAME]", "choose a counter, or list them", run_counter, NULL },
	{ "help", "", "this list", run_help, NULL },
	{ "quit", "", "end, as Ctrl-D does", run_quit, NULL },
};

static int run_help(struct invocation *call)
{
	(void)call;
	for (size_t i = 0; i < LENGTH(commands); i++)
		printf("%-9s%-12s%s\n", commands[i].name, commands[i].argument, commands[i].help);
	puts("End a report's command with > FILE to write it there.");
	return 0;
}

static char *trimmed(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}

/* Cuts "> FILE" off the text, and returns FILE or NULL. A > is part of a C++ name if it closes a <, or if no
 * blank comes before it. */
static const char *take_file(char *text)
{
	size_t open = 0;

	for (char *at = text; *at; at++) {
		if (*at == '>' && !open && (at == text || strchr(BLANKS, at[-1]))) {
			*at = '\0';
			return trimmed(at + 1);
		}
		if (string_starts(at, "operator"))
			at += strlen("operator") + strspn(at + strlen("operator"), "<=>-") - 1;
		else if (*at == '<')
			open++;
		else if (*at == '>' && open)
			open--;
	}
	return NULL;
}

static int run_line(struct prompt *prompt, char *line, struct error *err)
{
	struct invocation call = { .prompt = prompt, .request = prompt->settings, .err = err };

	line = trimmed(line + (string_starts(line, "\xef\xbb\xbf") ? 3 : 0));
	if (!*line || *line == '#')
		return 0;
	size_t length = strcspn(line, BLANKS ">=0123456789");
	for (size_t i = 0; i < LENGTH(commands); i++)
		if (strlen(commands[i].name) == length && !strncasecmp(line, commands[i].name, length))
			call.command = &commands[i];
	if (!call.command)
		return error_set(err, "unknown command '%.*s'; help lists them", (int)strcspn(line, BLANKS),
				 line);
	char *rest = line + length + (line[length] == '='); /* pprof's spelling, focus=PATTERN, works too */
	call.request.output = take_file(rest);
	call.argument = trimmed(rest);
	if (call.request.output && !call.command->format)
		return error_set(err, "%s: makes no report for a file", call.command->name);
	if (call.request.output && !*call.request.output)
		return error_set(err, "%s: a file must follow >", call.command->name);
	if (call.request.output && *call.request.output == '>')
		return error_set(err, "%s: cannot append to a file; use >", call.command->name);
	if (*call.argument && !*call.command->argument)
		return error_set(err, "%s: takes no argument", call.command->name);
	return call.command->run(&call) < 0 ? error_set(err, "%s: %s", call.command->name, err->message) : 0;
}

/* Lists the functions' names for completion. The parameters are cut off, since a pattern would take their
 * parentheses for a group. */
static void find_functions(struct prompt *prompt)
{
	const struct profile *run = &prompt->loaded->run;

	for (uint32_t i = 1; i < run->frames.count; i++)
		if (run->frames.items[i].name) {
			const char *name =
				demangle(frame_symbol(&run->frames.items[i], "", false, run->strings),
					 NAMES_READABLE, run->strings);
			char *shown = text_printable(name);

			shown[strcspn(shown, "(")] = '\0';
			name = strings_intern(run->strings, shown);
			if (*name)
				table_intern(&prompt->functions, &name, sizeof(name));
			free(shown);
		}
	*array_push(&prompt->functions) = NULL;
}

static const char *const *complete(void *context, const char *line, int at)
{
	struct prompt *prompt = context;
	const struct profile *run = &prompt->loaded->run;
	size_t indent = strspn(line, BLANKS);

	prompt->words.count = 0;
	if ((size_t)at <= indent) {
		for (size_t i = 0; i < LENGTH(commands); i++)
			*array_push(&prompt->words) = commands[i].name;
	} else if (string_starts(line + indent, "counter")) {
		for (uint32_t i = 0; i < run->columns.count; i++)
			*array_push(&prompt->words) = run->columns.items[i].counter.name;
	} else {
		if (!prompt->functions.count)
			find_functions(prompt);
		return prompt->functions.items;
	}
	*array_push(&prompt->words) = NULL;
	return prompt->words.items;
}

/* On a terminal, a command that fails prints its message and the prompt goes on. From a pipe it ends the run.
 */
static int run_commands(const struct loaded_profiles *loaded, const struct request *request,
			struct error *err)
{
	struct prompt prompt = { .loaded = loaded, .settings = *request };
	bool is_terminal = isatty(STDIN_FILENO);
	unsigned number = 0;
	int rc = 0;

	progress_end();
	if (is_terminal)
		fputs("help lists the commands.\n", stderr);
	for (char *line; rc == 0 && !prompt.ended && (line = line_editor_read("(ipp) ", complete, &prompt));
	     free(line)) {
		number++;
		rc = run_line(&prompt, line, err);
		fflush(stdout);
		if (rc < 0 && is_terminal) {
			text_put_line("", err->message, stderr);
			rc = 0;
		}
	}
	table_free(&prompt.functions);
	array_free(&prompt.words);
	return rc < 0 ? error_set(err, "standard input: line %u: %s", number, err->message) : 0;
}

static int prompt_run(const struct request *request, struct notes *notes, struct error *err)
{
	struct loaded_profiles loaded;
	struct output out; /* so that a failed write to standard output is reported */

	if (output_open(&out, NULL, err) < 0)
		return -1;
	int rc = loaded_profiles_read(&loaded, request, notes->strings, err)
			 ?: run_commands(&loaded, request, err);
	loaded_profiles_free(&loaded);
	return output_finish(&out, rc, err);
}

const struct format prompt_format = {
	.option = { "--interactive", .help = "a prompt for these reports" },
	.run = prompt_run,
	.data = DATA_ALL_COUNTERS,
	.view = VIEW_ROWS,
	.ranks = RANKS_SEPARATE,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.times = TIMES_ON_AXIS,
	.knows_constructs = true,
	.takes_limit = true,
	.is_interactive = true,
};
