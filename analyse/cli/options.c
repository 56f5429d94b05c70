#include "analyse/cli/options.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "analyse/base/digits.h"
#include "analyse/base/pattern.h"
#include "analyse/cli/option_conflicts.h"

/* Stores an option's argument, which is NULL for a flag, in a member of the command. */
typedef int setter(void *member, const char *argument, struct error *err);

static int set_flag(void *member, const char *argument, struct error *err)
{
	(void)argument;
	(void)err;
	*(bool *)member = true;
	return 0;
}

static int set_text(void *member, const char *argument, struct error *err)
{
	if (*(const char **)member)
		return error_set(err, "can be given only once");
	*(const char **)member = argument;
	return 0;
}

static int add_text(void *member, const char *argument, struct error *err)
{
	(void)err;
	*array_push((struct words *)member) = argument;
	return 0;
}

static int set_number(void *member, const char *argument, struct error *err)
{
	return digits_parse_decimal(argument, member)
		       ? 0
		       : error_set(err, "'%s' is not a whole number of 0 or more", argument);
}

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

static int set_pattern(void *member, const char *argument, struct error *err)
{
	struct pattern *pattern = pattern_compile(argument, err);

	if (!pattern)
		return -1;
	pattern_free(pattern);
	return set_text(member, argument, err);
}

static int add_keys(void *member, const char *argument, struct error *err)
{
	return keys_parse(member, argument, err);
}

static int set_order(void *member, const char *argument, struct error *err)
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

static int set_choice(void *member, const char *argument, const char *const *types, struct error *err)
{
	for (const char *const *type = types; *type; type++)
		if (!strcasecmp(argument, *type))
			return set_text(member, *type, err);
	error_set(err, "'%s' is none of", argument);
	for (const char *const *type = types; *type; type++)
		error_set(err, "%s%s %s", err->message, type == types ? "" : ",", *type);
	return -1;
}

static int set_picture(void *member, const char *argument, struct error *err)
{
	return set_choice(member, argument, picture_types, err);
}

static int set_trace_type(void *member, const char *argument, struct error *err)
{
	return set_choice(member, argument, (const char *const[]){ "json", "otf2", NULL }, err);
}

static int set_state(void *member, const char *argument, struct error *err)
{
	return set_choice(member, argument, (const char *const[]){ "user", "kernel", "waiting", NULL }, err);
}

static int add_ranks(void *member, const char *argument, struct error *err)
{
	return rank_set_parse(member, argument, err);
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

#define IN(member) offsetof(struct command, request.member)

static const struct option {
	const char *name, *alias, *argument, *help;
	setter *set;
	size_t offset;
} options[] = {
	{ "--output", "-o", "FILE", "write there, and not to standard output", set_text, IN(output) },
	{ "--report", "-r", "COUNTER", "such as MEM_LIVE; the default is the dump's first", set_text,
	  IN(counter) },
	{ "--value", NULL, "peak|normal", "use each stack's highest value", set_peak, IN(use_peak) },
	{ "--calls", "-c", NULL, "show calls (always shown for memory)", set_flag, IN(calls) },
	{ "--paths", "-p", NULL, "show how many stacks lead to each function", set_flag, IN(paths) },
	{ "--libs", "-l", NULL, "show each function's library", set_flag, IN(libs) },
	{ "--baseline", "-b", "DUMP", "subtract this dump", set_text, IN(baseline) },
	{ "--diff-mode", "-D", NULL, "give percentages of the baseline", set_flag, IN(is_relative) },
	{ "--fail-above", NULL, "PERCENT", "exit 3 if the total grew by more since the baseline",
	  set_threshold, IN(fail_above) },
	{ "--by", NULL, "KEY[,KEY]", "function, line, file, object, thread, process, rank, region or state",
	  add_keys, IN(keys) },
	{ "--focus", NULL, "PATTERN", "keep only the stacks through these frames", set_pattern,
	  IN(selection.patterns[FILTER_FOCUS]) },
	{ "--ignore", NULL, "PATTERN", "leave out the stacks through these frames", set_pattern,
	  IN(selection.patterns[FILTER_IGNORE]) },
	{ "--hide", NULL, "PATTERN", "leave out these frames, and charge their callers", set_pattern,
	  IN(selection.patterns[FILTER_HIDE]) },
	{ "--thread", NULL, "PATTERN", "keep only the threads of this name or number", set_pattern,
	  IN(selection.patterns[FILTER_THREAD]) },
	{ "--region", NULL, "PATTERN", "keep only what happened inside these regions", set_pattern,
	  IN(selection.patterns[FILTER_REGION]) },
	{ "--state", NULL, "STATE", "keep only user, kernel or waiting time", set_state,
	  IN(selection.patterns[FILTER_STATE]) },
	{ "--ranks", NULL, "LIST", "keep only these MPI ranks, such as 0,2,8-15", add_ranks, IN(ranks) },
	{ "--fold-templates", NULL, NULL, "make all instances of a template one function", set_flag,
	  IN(selection.fold_templates) },
	{ "--sort", NULL, "self|total|hits", "the order of --flat and --imbalance; makes --regions a list",
	  set_order, IN(sort) },
	{ "--min-percent", NULL, "P", "leave out the regions with a smaller share", set_threshold,
	  IN(min_share) },
	{ "--root", NULL, "NAME", "show only what is inside this region", set_text, IN(root) },
	{ "--limit", NULL, "N", "at most so many rows, functions or boxes", set_number, IN(limit) },
	{ "--full-names", NULL, NULL, "do not shorten names to fit", set_flag, IN(full_names) },
	{ "--inlines", NULL, NULL, "show inlined functions as frames", set_flag, IN(inlines) },
	{ "--source", NULL, NULL, "put the source text into the database", set_flag, IN(source) },
	{ "--split-recursion", NULL, NULL, "give each level of recursion a row: name'2", set_flag,
	  IN(split_recursion) },
	{ "--no-filter", "-nf", NULL, "keep allocators' frames, and runtimes' blocks in --leaks", set_flag,
	  IN(no_filter) },
	{ "--merge-libraries", "-ml", NULL, "make each library one function", set_flag, IN(merge.libraries) },
	{ "--merge-regexp", "-mr", "s/RE/TO/", "rename, and merge what becomes equal", add_substitutions,
	  IN(merge) },
	{ "--merge-ancestors", "-ma", "A>B/NEW", "rename B, where it is below A", add_ancestors, IN(merge) },
	{ "--min-count-value", "-mc", "N", "leave out stacks with a smaller value", set_number,
	  IN(filter.value.min) },
	{ "--max-count-value", "-Mc", "N", "or a larger", set_number, IN(filter.value.max) },
	{ "--min-calls-value", "-mf", "N", "leave out stacks with fewer calls", set_number,
	  IN(filter.calls.min) },
	{ "--max-calls-value", "-Mf", "N", "or more", set_number, IN(filter.calls.max) },
	{ "--min-average-value", NULL, "N", "leave out stacks with a smaller value per call", set_number,
	  IN(filter.average.min) },
	{ "--max-average-value", "-Ma", "N", "or a larger", set_number, IN(filter.average.max) },
	{ "--suppressions", NULL, "FILE", "leak:PATTERN lines for --leaks to leave out", add_text,
	  IN(suppression_files) },
	{ "--symbol-path", NULL, "DIR", "look there for binaries and debug files", add_text,
	  IN(symbol_folders) },
	{ "--binary", NULL, "FILE", "the program that wrote a gmon.out", set_text, IN(binary) },
	{ "--gdb", "-g", NULL, "name igprof's dumps from the files on disk too", set_flag, IN(trust_files) },
	{ "--demangle", "-d", NULL, "demangle even with --igprof", set_flag, IN(demangle) },
	{ "--igprof", NULL, NULL, "give igprof-analyse's names, rows and tables", set_flag, IN(igprof) },
	{ "--salvage", NULL, NULL, "report the readable part of a damaged dump", set_flag, IN(salvage) },
	{ "--jobs", NULL, "N", "read the inputs on so many cores", set_number, IN(jobs) },
	{ "--verbose", "-v", NULL, "log each step", set_flag, offsetof(struct command, verbose) },
	{ "--help", "-h", NULL, "print this", set_flag, offsetof(struct command, help) },
	{ "--version", NULL, NULL, "print the version", set_flag, offsetof(struct command, version) },
};

#define NEEDS_ADDRESSES "it needs the address of each block, which ipp does not keep"
#define OBSOLETE "igprof-analyse refuses it too"

static const struct {
	const char *name, *alias, *reason;
} refused[] = {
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

/* A format is an option too. */
static struct option format_option(const struct format *format)
{
	static const struct {
		enum format_trait trait;
		struct option option;
	} arguments[] = {
		{ FORMAT_NAMES_OUTPUT, { .argument = "FILE", .set = set_text, .offset = IN(output) } },
		{ FORMAT_TAKES_COUNT, { .argument = "N", .set = set_number, .offset = IN(top) } },
		{ FORMAT_TAKES_PATTERN,
		  { .argument = "PATTERN", .set = set_pattern, .offset = IN(pattern) } },
		{ FORMAT_TAKES_PICTURE,
		  { .argument = "dot|svg|png", .set = set_picture, .offset = IN(picture) } },
		{ FORMAT_TRACE,
		  { .argument = "json|otf2", .set = set_trace_type, .offset = IN(trace_type) } },
	};
	struct option option = { 0 };

	for (size_t i = 0; i < LENGTH(arguments); i++)
		if (format->traits & arguments[i].trait)
			option = arguments[i].option;
	option.name = format->name;
	option.alias = format->alias;
	option.help = format->help;
	return option;
}

static bool is_named(const char *word, const char *name, const char *alias)
{
	return !strcmp(word, name) || !string_compare(word, alias);
}

static int choose_format(struct request *request, const struct format *format, struct error *err)
{
	/* igprof's scripts may say --text beside --top or --tree. */
	if (request->format && request->format != format && request->format != formats && format != formats)
		return error_set(err, "%s and %s are both formats; choose one", request->format->name,
				 format->name);
	if (!request->format || format != formats)
		request->format = format;
	return 0;
}

static int find_option(struct request *request, const char *word, struct option *option, struct error *err)
{
	const struct format *format = format_named(word);

	if (format) {
		*option = format_option(format);
		return choose_format(request, format, err);
	}
	for (size_t i = 0; i < LENGTH(options); i++)
		if (is_named(word, options[i].name, options[i].alias)) {
			*option = options[i];
			return 0;
		}
	for (size_t i = 0; i < LENGTH(refused); i++)
		if (is_named(word, refused[i].name, refused[i].alias))
			return error_set(err, "igprof's option %s is not supported: %s", word,
					 refused[i].reason);
	return error_set(err, "unknown option %s", word);
}

/* Takes the option at argv[*at], and moves past its argument. */
static int take_option(struct command *command, char *const *argv, int *at, struct error *err)
{
	const char *word = argv[*at], *argument = word[1] == '-' ? strchr(word, '=') : NULL;
	struct option option = { 0 };
	char name[128];

	snprintf(name, sizeof(name), "%.*s", (int)(argument ? (size_t)(argument++ - word) : strlen(word)),
		 word);
	if (find_option(&command->request, name, &option, err) < 0)
		return -1;
	if (argument && !option.argument)
		return error_set(err, "%s takes no argument", name);
	if (!argument && option.argument && !(argument = argv[++*at]))
		return error_set(err, "%s needs an argument, %s", name, option.argument);
	if (option.set && option.set((char *)command + option.offset, argument, err) < 0)
		return error_set(err, "%s: %s", name, err->message);
	return 0;
}

int options_parse(struct command *command, int argc, char *const *argv, struct error *err)
{
	struct request *request = &command->request;
	bool options_ended = false;

	request->igprof = argc > 0 && !strcmp(path_base(argv[0]), "igprof-analyse");
	for (int at = 1; at < argc; at++) {
		if (options_ended || argv[at][0] != '-' || !argv[at][1])
			*array_push(&request->inputs) = argv[at];
		else if (!strcmp(argv[at], "--"))
			options_ended = true;
		else if (take_option(command, argv, &at, err) < 0)
			return -1;
	}
	if (!request->format)
		request->format = formats;
	return command->help || command->version ? 0 : option_conflicts_check(request, err);
}

static void put_option(struct option option, FILE *out)
{
	enum { HELP_COLUMN = 36 };
	int width = fprintf(out, "  %s%s%s %s", option.alias ?: "", option.alias ? ", " : "", option.name,
			    option.argument ?: "");

	fprintf(out, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option.help);
}

void options_help(FILE *out)
{
	fputs("usage: ipp-analyse [FORMAT] [OPTION...] DUMP...\n"
	      "Adds up dumps of ipp or igprof, names their frames and writes a report. A DUMP of - is "
	      "standard input.\n"
	      "A folder stands for the dumps in it, and @FILE for those that FILE lists.\n"
	      "It also reads folded stacks, perf script, gperftools' profiles, profile.proto and gmon.out.\n"
	      "\nFormats:\n",
	      out);
	for (const struct format *format = formats; format->name; format++)
		put_option(format_option(format), out);
	fputs("\nOptions:\n", out);
	for (size_t i = 0; i < LENGTH(options); i++)
		put_option(options[i], out);
	fputs("\nTo browse a profile: ipp-analyse --db run.db run.gz && ipp-navigator run.db\n", out);
}
