#include "analyse/cli/options.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static int set_peak(void *member, const char *argument, struct error *err)
{
	*(bool *)member = !strcasecmp(argument, "peak");
	if (*(bool *)member || !strcasecmp(argument, "normal"))
		return 0;
	return error_set(err, "'%s' is neither peak nor normal", argument);
}

static int add_substitutions(void *member, const char *argument, struct error *err)
{
	return merge_parse_substitutions(member, argument, err);
}

static int add_ancestors(void *member, const char *argument, struct error *err)
{
	return merge_parse_ancestors(member, argument, err);
}

static int add_keys(void *member, const char *argument, struct error *err)
{
	return keys_parse(member, argument, err);
}

static int set_sort_key(void *member, const char *argument, struct error *err)
{
	static const struct {
		const char *name;
		enum sort_key key;
	} keys[] = { { "self", SORT_SELF }, { "flat", SORT_SELF }, { "total", SORT_TOTAL },
		     { "cum", SORT_TOTAL }, { "hits", SORT_HITS }, { "calls", SORT_HITS } };

	for (size_t i = 0; i < LENGTH(keys); i++)
		if (!strcasecmp(argument, keys[i].name)) {
			*(enum sort_key *)member = keys[i].key;
			return 0;
		}
	return error_set(err, "'%s' is none of self, total, hits", argument);
}

static int add_ranks(void *member, const char *argument, struct error *err)
{
	return rank_set_parse(member, argument, err);
}

static int set_time(void *member, const char *argument, struct error *err)
{
	if (((const struct time_spec *)member)->text)
		return error_set(err, "is given twice; there can be only one range");
	return time_spec_parse(member, argument, err);
}

static int set_threshold(void *member, const char *argument, struct error *err)
{
	char *end;
	double percent = strtod(argument, &end);

	if (end == argument || end[*end == '%'] || !isfinite(percent) || percent < 0)
		return error_set(err, "'%s' is not a percentage of 0 or more", argument);
	*(struct threshold *)member = (struct threshold){ true, percent };
	return 0;
}

#define IN_COMMAND(member) .offset = offsetof(struct command_line, member)
#define IN(member) IN_COMMAND(request.member)

static const struct option_spec options[] = {
	{ "--output", "-o", "FILE", "write there, and not to standard output", option_set_text, IN(output) },
	{ "--csv", NULL, NULL, "write the report's table as CSV; alone, that of --flat", option_set_flag,
	  IN(options.csv) },
	{ "--report", "-r", "COUNTER", "such as MEM_LIVE; the default is the dump's first", option_set_text,
	  IN(counter) },
	{ "--value", NULL, "peak|normal", "use each stack's highest value", set_peak, IN(use_peak) },
	{ "--calls", "-c", NULL, "show calls (always shown for memory)", option_set_flag, IN(options.calls) },
	{ "--paths", "-p", NULL, "show how many stacks lead to each function", option_set_flag,
	  IN(options.paths) },
	{ "--libs", "-l", NULL, "show each function's library", option_set_flag, IN(options.libs) },
	{ "--baseline", "-b", "DUMP", "subtract this dump; may be repeated", option_add_word, IN(baselines) },
	{ "--diff-mode", "-D", NULL, "give percentages of the baseline", option_set_flag,
	  IN(options.is_relative) },
	{ "--fail-above", NULL, "PERCENT", "exit 3 if the total grew by more since the baseline",
	  set_threshold, IN(fail_above) },
	{ "--allow-unfinished", NULL, NULL, "let --fail-above judge runs that failed or were killed",
	  option_set_flag, IN(allows_unfinished) },
	{ "--by", NULL, "KEY[,KEY]",
	  "function, line, file, object, thread, process, rank, host, region, state or path", add_keys,
	  IN(keys) },
	{ "--focus", NULL, "PATTERN", "keep only the stacks through these frames", option_set_pattern,
	  IN(selection.patterns[FILTER_FOCUS]) },
	{ "--ignore", NULL, "PATTERN", "leave out the stacks through these frames", option_set_pattern,
	  IN(selection.patterns[FILTER_IGNORE]) },
	{ "--hide", NULL, "PATTERN", "leave out these frames, and charge their callers", option_set_pattern,
	  IN(selection.patterns[FILTER_HIDE]) },
	{ "--thread", NULL, "PATTERN", "keep only the threads of this name or number", option_set_pattern,
	  IN(selection.patterns[FILTER_THREAD]) },
	{ "--region", NULL, "PATTERN", "keep only what happened inside these regions", option_set_pattern,
	  IN(selection.patterns[FILTER_REGION]) },
	{ "--state", NULL, "user|kernel|waiting", "keep only the time in this state", option_set_text,
	  IN(selection.patterns[FILTER_STATE]),
	  .choices = (const char *const[]){ "user", "kernel", "waiting", NULL } },
	{ "--ranks", NULL, "LIST", "keep only these MPI ranks, such as 0,2,8-15", add_ranks, IN(ranks) },
	{ "--from", NULL, "TIME", "keep only what came later, such as 90, 1.5s, 10m, 2h or 25%", set_time,
	  IN(from) },
	{ "--to", NULL, "TIME", "or earlier", set_time, IN(to) },
	{ "--fold-templates", NULL, NULL, "make all instances of a template one function", option_set_flag,
	  IN(selection.fold_templates) },
	{ "--sort", NULL, "self|total|hits", "the order of --flat and --imbalance; makes --regions a list",
	  set_sort_key, IN(options.sort) },
	{ "--min-percent", NULL, "P", "leave out the regions with a smaller share", set_threshold,
	  IN(options.min_share) },
	{ "--root", NULL, "NAME", "show only what is inside this region", option_set_text, IN(options.root) },
	{ "--limit", NULL, "N", "at most so many rows, functions or boxes", option_set_number,
	  IN(options.limit) },
	{ "--full-names", NULL, NULL, "do not shorten names to fit", option_set_flag,
	  IN(options.full_names) },
	{ "--inlines", NULL, NULL, "show inlined functions as frames", option_set_flag, IN(inlines) },
	{ "--native", NULL, NULL, "show the frames of Python's interpreter too", option_set_flag,
	  IN(native) },
	{ "--source", NULL, NULL, "put the source text into the database", option_set_flag, IN(source) },
	{ "--split-recursion", NULL, NULL, "give each level of recursion a row: name'2", option_set_flag,
	  IN(split_recursion) },
	{ "--no-filter", "-nf", NULL, "keep allocators' frames, and runtimes' blocks in --leaks",
	  option_set_flag, IN(options.no_filter) },
	{ "--merge-libraries", "-ml", NULL, "make each library one function", option_set_flag,
	  IN(merge.libraries) },
	{ "--merge-regexp", "-mr", "s/RE/TO/", "rename, and merge what becomes equal", add_substitutions,
	  IN(merge) },
	{ "--merge-ancestors", "-ma", "A>B/NEW", "rename B, where it is below A", add_ancestors, IN(merge) },
	{ "--min-count-value", "-mc", "N", "leave out stacks with a smaller value", option_set_number,
	  IN(filter.value.min) },
	{ "--max-count-value", "-Mc", "N", "or a larger", option_set_number, IN(filter.value.max) },
	{ "--min-calls-value", "-mf", "N", "leave out stacks with fewer calls", option_set_number,
	  IN(filter.calls.min) },
	{ "--max-calls-value", "-Mf", "N", "or more", option_set_number, IN(filter.calls.max) },
	{ "--min-average-value", NULL, "N", "leave out stacks with a smaller value per call",
	  option_set_number, IN(filter.average.min) },
	{ "--max-average-value", "-Ma", "N", "or a larger", option_set_number, IN(filter.average.max) },
	{ "--suppressions", NULL, "FILE", "leak:PATTERN lines for --leaks to leave out", option_add_word,
	  IN(suppression_files) },
	{ "--symbol-path", NULL, "DIR", "look there for binaries and debug files", option_add_word,
	  IN(symbol_folders) },
	{ "--binary", NULL, "FILE", "the program that wrote a gmon.out or bare addresses", option_set_text,
	  IN(binary) },
	{ "--gdb", "-g", NULL, "name igprof's dumps from the files on disk too", option_set_flag,
	  IN(trust_files) },
	{ "--demangle", "-d", NULL, "demangle even with --igprof", option_set_flag, IN(demangle) },
	{ "--igprof", NULL, NULL, "give igprof-analyse's names, rows and tables", option_set_flag,
	  IN(options.igprof) },
	{ "--salvage", NULL, NULL, "report the readable part of a damaged dump", option_set_flag,
	  IN(salvage) },
	{ "--partial", NULL, NULL, "for --merge: sum the ranks if their whole job is large", option_set_flag,
	  IN(is_partial) },
	{ "--jobs", NULL, "N", "read the inputs on so many cores", option_set_number, IN(jobs) },
	{ "--verbose", "-v", NULL, "log each step", option_set_flag, IN_COMMAND(verbose) },
	{ "--help", "-h", NULL, "print this", option_set_flag, IN_COMMAND(help) },
	{ "--version", NULL, NULL, "print the version", option_set_flag, IN_COMMAND(version) },
};

#define NEEDS_ADDRESSES "it needs the address of each block, which ipp does not keep"
#define OBSOLETE "igprof-analyse refuses it too"

/* Options of igprof-analyse that get an explanation in place of "unknown option". */
static const struct {
	const char *name, *alias, *reason;
} unsupported[] = {
	{ "--show-pages", NULL, NEEDS_ADDRESSES },
	{ "--show-page-ranges", NULL, NEEDS_ADDRESSES },
	{ "--show-locality-metrics", NULL, NEEDS_ADDRESSES },
	{ "--dump-allocations", NULL, NEEDS_ADDRESSES },
	{ "--order", NULL, OBSOLETE },
	{ "--filter", "-f", OBSOLETE },
	{ "--filter-file", "-F", OBSOLETE },
	{ "--list-filters", "-lf", OBSOLETE },
	{ "-C", NULL, OBSOLETE },
};

static int refuse_unknown(const char *name, struct error *err)
{
	for (size_t i = 0; i < LENGTH(unsupported); i++)
		if (!strcmp(name, unsupported[i].name) || !string_compare(name, unsupported[i].alias))
			return error_set(err, "igprof's option %s is not supported: %s", name,
					 unsupported[i].reason);
	return error_set(err, "unknown option %s", name);
}

static int choose_format(struct request *request, const struct format *format, const struct format *fallback,
			 struct error *err)
{
	/* The default gives way to any other format, since igprof's scripts may say --text beside --top. */
	if (format == fallback || format == request->format)
		return 0;
	if (request->format != fallback)
		return error_set(err, "%s and %s are both formats; choose one", request->format->option.name,
				 format->option.name);
	request->format = format;
	return 0;
}

/* The parser's table starts with the options of the formats, in the same order. */
static int take_words(struct option_parser *parser, const struct format *const *formats,
		      struct command_line *command, struct error *err)
{
	struct request *request = &command->request;

	for (enum option_result result; (result = option_parser_next(parser, err)) != OPTION_END;) {
		if (result == OPTION_OPERAND) {
			const struct words *baselines = &request->baselines;

			if (baselines->count && parser->words[-2] == baselines->items[baselines->count - 1])
				request->after_baseline = request->inputs.count + 1;
			*array_push(&request->inputs) = parser->word;
			continue;
		}
		if (result == OPTION_UNKNOWN)
			return refuse_unknown(parser->name, err);
		size_t row = (size_t)(parser->option - parser->options);
		bool is_format = row < parser->count - LENGTH(options);
		command->names_format |= is_format;
		if (is_format && choose_format(request, formats[row], formats[0], err) < 0)
			return -1;
		if (result == OPTION_UNWANTED_ARGUMENT)
			return error_set(err, "%s takes no argument", parser->name);
		if (result == OPTION_MISSING_ARGUMENT)
			return error_set(err, "%s needs an argument, %s", parser->name,
					 parser->option->argument);
		if (result == OPTION_WRONG_ARGUMENT)
			return error_set(err, "%s: %s", parser->name, err->message);
	}
	return 0;
}

/* Replaces the format with a copy whose notes go to standard error, since a table has no place for them. */
static int choose_csv(struct command_line *command, const struct format *const *formats, struct error *err)
{
	const struct format *format = command->request.format;

	for (size_t i = 0; !command->names_format && formats[i]; i++)
		if (!strcmp(formats[i]->option.name, "--flat"))
			format = formats[i];
	if (!format->takes_csv) {
		error_set(err, "%s is no table; --csv applies to", format->option.name);
		for (const char *separator = ""; *formats; formats++)
			if ((*formats)->takes_csv) {
				error_append(err, "%s %s", separator, (*formats)->option.name);
				separator = ",";
			}
		return -1;
	}
	command->csv_format = *format;
	command->csv_format.output = OUTPUT_TEXT;
	command->request.format = &command->csv_format;
	return 0;
}

int options_parse(struct command_line *command, const struct format *const *formats, char *const *argv,
		  struct error *err)
{
	struct request *request = &command->request;
	ARRAY(struct option_spec) table = { 0 };
	struct stat input;

	for (const struct format *const *format = formats; *format; format++)
		*array_push(&table) = (*format)->option;
	for (size_t i = 0; i < LENGTH(options); i++)
		*array_push(&table) = options[i];
	struct option_parser parser = { table.items, table.count, command, argv[0] ? argv + 1 : argv,
					.dash_is_operand = true };
	request->format = formats[0];
	request->options.igprof = argv[0] && !strcmp(path_base(argv[0]), "igprof-analyse");
	int rc = take_words(&parser, formats, command, err);
	array_free(&table);
	if (rc < 0 || command->help || command->version)
		return rc;
	if (request->options.csv && choose_csv(command, formats, err) < 0)
		return -1;
	request->baseline = request->baselines.count ? request->baselines.items[0] : NULL;
	/* Standard input is the default, unless it is a terminal or another device. */
	if (!request->inputs.count && (fstat(STDIN_FILENO, &input) != 0 || S_ISCHR(input.st_mode)))
		return error_set(err, "no input; name a dump");
	if (!request->inputs.count)
		*array_push(&request->inputs) = "-";
	return option_conflicts_check(request, formats, err);
}

static void put_option(struct option_spec option, FILE *out)
{
	enum { HELP_COLUMN = 36 };
	int width = fprintf(out, "  %s%s%s %s", option.alias ?: "", option.alias ? ", " : "", option.name,
			    option.argument ?: "");

	fprintf(out, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option.help);
}

void options_help(const struct format *const *formats, FILE *out)
{
	fputs("usage: ipp-analyse [FORMAT] [OPTION...] DUMP...\n"
	      "Adds up dumps of ipp or igprof, names their frames and writes a report. A DUMP of - is "
	      "standard input.\n"
	      "A folder stands for the dumps in it, and @FILE for those that FILE lists.\n"
	      "It also reads folded stacks, perf script, gperftools' profiles, profile.proto and gmon.out.\n"
	      "\nFormats:\n",
	      out);
	for (; *formats; formats++)
		put_option((*formats)->option, out);
	fputs("\nOptions:\n", out);
	for (size_t i = 0; i < LENGTH(options); i++)
		put_option(options[i], out);
	fputs("\nTo browse a profile: ipp-analyse --db run.db run.gz && ipp-navigator run.db\n", out);
}
