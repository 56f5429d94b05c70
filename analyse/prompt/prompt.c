#include "analyse/prompt/prompt.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "analyse/base/digits.h"
#include "analyse/base/pattern.h"
#include "analyse/base/progress.h"
#include "analyse/driver/output_guard.h"
#include "analyse/load/inputs.h"
#include "analyse/prompt/line_editor.h"

#define BLANKS " \t\r\n"

enum { DEFAULT_TOP = 10 };

struct session {
	const struct loaded_profiles *loaded;
	struct request settings;
	bool ended;
	ARRAY(const char *) functions, words; /* for completion */
};

/* One command as it was typed. */
struct order {
	struct session *session;
	const struct command *command;
	char *argument;
	struct request request; /* the settings, and what this command adds */
	struct error *err;
};

struct command {
	const char *name, *argument, *help;
	int (*run)(struct order *order);
	const char *format;
};

static int write_report(struct order *order)
{
	struct notes notes = { .strings = order->session->loaded->run.strings };
	struct output out;

	if (order->command->format)
		order->request.format = format_named(order->command->format);
	if (order->request.format->traits & FORMAT_LINES) {
		order->request.keys.count = 0;
		order->request.split_recursion = false;
	}
	if (output_guard_open(&order->request, &out, order->err) < 0)
		return -1;
	int rc = run_report(order->session->loaded, &order->request, &notes, &out, order->err);
	if (rc < 0)
		output_abandon(&out);
	else
		rc = output_commit(&out, order->err);
	notes_free(&notes);
	return rc;
}

static int run_top(struct order *order)
{
	order->request.limit = order->request.limit ?: DEFAULT_TOP;
	for (char *rest, *word = strtok_r(order->argument, BLANKS, &rest); word;
	     word = strtok_r(NULL, BLANKS, &rest))
		if (!strcasecmp(word, "-cum") || !strcasecmp(word, "--cum"))
			order->request.sort = SORT_TOTAL;
		else if (!digits_parse_decimal(word, &order->request.limit))
			return error_set(order->err, "'%s' is neither a number nor -cum", word);
	return write_report(order);
}

static int run_list(struct order *order)
{
	order->request.pattern = order->argument;
	return *order->argument ? write_report(order) : error_set(order->err, "needs a pattern");
}

static int run_peek(struct order *order)
{
	static const struct format peek = { "peek", NULL, NULL, FORMAT_SHOWS_NOTES, peek_write };

	order->request.format = &peek;
	return run_list(order);
}

/* Without a file, a picture takes the first name that is free. */
static int run_picture(struct order *order)
{
	const char *type = !strcmp(order->command->format, "--graph") ? order->command->name : "svg";

	order->request.picture = type;
	for (unsigned number = 1; !order->request.output; number++) {
		const char *name =
			strings_format(order->session->loaded->run.strings, "profile%03u.%s", number, type);

		if (access(name, F_OK) != 0)
			order->request.output = name;
	}
	if (write_report(order) < 0)
		return -1;
	if (strcmp(order->request.output, "-") != 0)
		printf("Wrote %s\n", order->request.output);
	return 0;
}

static int run_filter(struct order *order)
{
	struct pattern *pattern = pattern_compile(order->argument, order->err);

	if (!pattern)
		return -1;
	pattern_free(pattern);
	for (enum filter filter = 0; filter < FILTERS; filter++)
		if (!strcmp(filter_names[filter], order->command->name))
			order->session->settings.selection.patterns[filter] =
				*order->argument
					? strings_intern(order->session->loaded->run.strings, order->argument)
					: NULL;
	return 0;
}

static int run_counter(struct order *order)
{
	const struct profile *run = &order->session->loaded->run;
	uint32_t column;

	if (inputs_find_counter(run, "the inputs",
				*order->argument ? order->argument : order->request.counter, &column,
				order->err) < 0)
		return -1;
	order->session->settings.counter = run->columns.items[column].counter.name;
	for (uint32_t i = 0; !*order->argument && i < run->columns.count; i++) {
		fputs(i == column ? "* " : "  ", stdout);
		text_put(run->columns.items[i].counter.name, stdout);
		putchar('\n');
	}
	return 0;
}

static int run_quit(struct order *order)
{
	order->session->ended = true;
	return 0;
}

static int run_help(struct order *order);

static const struct command commands[] = {
	{ "top", "[N] [-cum]", "the N functions that cost most; 10 by default, 0 for all", run_top,
	  "--flat" },
	{ "list", "PATTERN", "their source, with each line's cost", run_list, "--list" },
	{ "peek", "PATTERN", "their callers and callees", run_peek, NULL },
	{ "tree", "", "the call tree", write_report, "--tree" },
	{ "summary", "", "the run on one screen", write_report, "--summary" },
	{ "svg", "", "the call graph, to a file", run_picture, "--graph" },
	{ "png", "", "the same, as PNG", run_picture, "--graph" },
	{ "flame", "", "the flame graph, to a file", run_picture, "--flame" },
	{ "focus", "[PATTERN]", "keep only the stacks through it; without one, all again", run_filter, NULL },
	{ "ignore", "[PATTERN]", "leave out the stacks through it", run_filter, NULL },
	{ "hide", "[PATTERN]", "leave out these frames", run_filter, NULL },
	{ "thread", "[PATTERN]", "keep only these threads", run_filter, NULL },
	{ "counter", "[NAME]", "choose a counter, or list them", run_counter, NULL },
	{ "help", "", "this list", run_help, NULL },
	{ "quit", "", "end, as Ctrl-D does", run_quit, NULL },
};

static int run_help(struct order *order)
{
	(void)order;
	for (size_t i = 0; i < LENGTH(commands); i++)
		printf("%-8s%-12s%s\n", commands[i].name, commands[i].argument, commands[i].help);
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

/* Cuts "> FILE" off the text. A > that closes a < belongs to a C++ name, as does one that follows no blank.
 */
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

static int obey(struct session *session, char *line, struct error *err)
{
	struct order order = { .session = session, .request = session->settings, .err = err };

	line = trimmed(line + (string_starts(line, "\xef\xbb\xbf") ? 3 : 0));
	if (!*line || *line == '#')
		return 0;
	size_t length = strcspn(line, BLANKS ">=0123456789");
	for (size_t i = 0; i < LENGTH(commands); i++)
		if (strlen(commands[i].name) == length && !strncasecmp(line, commands[i].name, length))
			order.command = &commands[i];
	if (!order.command)
		return error_set(err, "unknown command '%.*s'; help lists them", (int)strcspn(line, BLANKS),
				 line);
	char *rest = line + length + (line[length] == '='); /* pprof's focus=PATTERN */
	order.request.output = take_file(rest);
	order.argument = trimmed(rest);
	if (order.request.output && !order.command->format && order.command->run != run_peek)
		return error_set(err, "%s: makes no report for a file", order.command->name);
	if (order.request.output && !*order.request.output)
		return error_set(err, "%s: a file must follow >", order.command->name);
	if (order.request.output && *order.request.output == '>')
		return error_set(err, "%s: cannot append to a file; use >", order.command->name);
	if (*order.argument && !*order.command->argument)
		return error_set(err, "%s: takes no argument", order.command->name);
	return order.command->run(&order) < 0 ? error_set(err, "%s: %s", order.command->name, err->message)
					      : 0;
}

/* Each name up to its parameters, which would not be a pattern for it. */
static void find_functions(struct session *session)
{
	const struct profile *run = &session->loaded->run;
	TABLE(const char *) seen = { 0 };

	for (uint32_t i = 1; i < run->frames.count; i++)
		if (run->frames.items[i].name) {
			const char *name =
				demangle(frame_symbol(&run->frames.items[i], "", false, run->strings),
					 NAMES_READABLE, run->strings);
			char *shown = text_printable(name);

			shown[strcspn(shown, "(")] = '\0';
			name = strings_intern(run->strings, shown);
			if (*name && table_intern(&seen, &name, sizeof(name)) == session->functions.count)
				*array_push(&session->functions) = name;
			free(shown);
		}
	*array_push(&session->functions) = NULL;
	table_free(&seen);
}

static const char *const *complete(void *context, const char *line, int at)
{
	struct session *session = context;
	const struct profile *run = &session->loaded->run;
	size_t indent = strspn(line, BLANKS);

	session->words.count = 0;
	if ((size_t)at <= indent) {
		for (size_t i = 0; i < LENGTH(commands); i++)
			*array_push(&session->words) = commands[i].name;
	} else if (string_starts(line + indent, "counter")) {
		for (uint32_t i = 0; i < run->columns.count; i++)
			*array_push(&session->words) = run->columns.items[i].counter.name;
	} else {
		if (!session->functions.count)
			find_functions(session);
		return session->functions.items;
	}
	*array_push(&session->words) = NULL;
	return session->words.items;
}

int prompt_run(const struct loaded_profiles *loaded, const struct request *request, struct error *err)
{
	struct session session = { .loaded = loaded, .settings = *request };
	bool is_terminal = isatty(STDIN_FILENO);
	unsigned number = 0;
	int rc = 0;

	progress_end();
	if (is_terminal)
		fputs("help lists the commands.\n", stderr);
	for (char *line; rc == 0 && !session.ended && (line = line_editor_read("(ipp) ", complete, &session));
	     free(line)) {
		number++;
		rc = obey(&session, line, err);
		fflush(stdout);
		if (rc < 0 && is_terminal) {
			text_put(err->message, stderr);
			fputc('\n', stderr);
			rc = 0;
		}
	}
	array_free(&session.functions);
	array_free(&session.words);
	return rc < 0 ? error_set(err, "standard input: line %u: %s", number, err->message) : 0;
}
