/* options.c - the table of options, and the parser for a command line and for IPP_OPTIONS. */
#include "lib/options/options.h"

#include "lib/options/values.h"

#include <string.h>

enum { MAX_WORDS = 256, DEFAULT_FREQUENCY = 200, MIN_TRACE_BYTES = 64 << 10 };

#define FIELD(kind, member) OPTION_##kind, offsetof(struct options, member)

#define MODE_ROW(member, profiler, kind, ...) { __VA_ARGS__, FIELD(kind, member) },

const struct option_row option_rows[] = {
	MODES(MODE_ROW)
	/* The options that follow switch no profiler on by themselves, but see imply(). */
	{ "-o", "--output", "FILE", "write there (%r rank, %p pid, %h host, %n program), or to '|command'",
	  FIELD(TEXT, output) },
	{ "-t", "--target", "NAME", "profile only programs whose name contains NAME", FIELD(TEXT, target) },
	{ "--ranks", NULL, "LIST", "profile only these MPI ranks, such as 0,2,8-15", FIELD(TEXT, ranks) },
	{ "-z", "--compress", NULL, "compress with gzip; a .gz name implies it", FIELD(FLAG, compress) },
	{ "-d", "--debug", NULL, "log diagnostics", FIELD(FLAG, debug) },
	{ "-q", "--quiet", NULL, "print nothing but errors", FIELD(FLAG, quiet) },
	{ "--frequency", NULL, "HZ", "CPU samples per second (200)", FIELD(FREQUENCY, frequency) },
	{ "--sample-heap", NULL, "SIZE", "estimate the heap from one sample per SIZE bytes",
	  FIELD(SIZE, sample_bytes) },
	{ "-mo", "--memory-overhead", "KIND", "the allocator's rounding: none, include or delta",
	  FIELD(HEAP_SIZE, heap_size) },
	{ "--python-heap", NULL, NULL, "record Python's small objects one by one; implies -mp",
	  FIELD(FLAG, python_heap) },
	{ "--no-python", NULL, NULL, "leave Python's functions out of the stacks", FIELD(FLAG, no_python) },
	{ "--no-openmp", NULL, NULL, "leave OpenMP's workers apart from the stack that gives them work",
	  FIELD(FLAG, no_openmp) },
	{ "--count-got", NULL, NULL, "let --count see calls that bypass the PLT", FIELD(FLAG, count_got) },
	{ "--regions-report", NULL, NULL, "print the tree of regions at exit", FIELD(FLAG, regions_report) },
	{ "--trace-size", NULL, "SIZE", "the most that one process's trace may take",
	  FIELD(SIZE, trace_bytes) },
	{ "-pd", "--start-disabled", NULL, "start paused, until ipp_start()", FIELD(FLAG, paused) },
	{ "-pk", "--keep-on-fork", NULL, "a forked child keeps its parent's profile",
	  FIELD(FLAG, keep_on_fork) },
	{ "-D", "--dump-flag", "FLAGFILE", "write a snapshot when this file appears",
	  FIELD(TEXT, flag_file) },
	{ "--dump-signal", NULL, "SIGNAL", "write a snapshot on this signal", FIELD(SIGNAL, dump_signal) },
	{ "--dump-every", NULL, "SECONDS", "write a snapshot this often", FIELD(SECONDS, dump_every_ns) },
	{ "--dump-on-growth", NULL, "SIZE", "write a snapshot when the memory has grown by SIZE",
	  FIELD(SIZE, growth_bytes) },
	{ "--no-checkpoint", NULL, NULL, "keep no profile on disk in case of SIGKILL",
	  FIELD(FLAG, no_checkpoint) },
	{ "--igprof", NULL, NULL, "take igprof's defaults, as under that name", FIELD(FLAG, as_igprof) },
	{ "-T", "--tmpdir", "DIR", "ignored, as in igprof", FIELD(TEXT, ignored) },
	{ "--list-events", NULL, NULL, "print the events that work here", FIELD(FLAG, list_events) },
	{ "-h", "--help", NULL, "print this text", FIELD(FLAG, help) },
	{ "--version", NULL, NULL, "print the version", FIELD(FLAG, version) },
	{ "--run-id", NULL, "", NULL, FIELD(NUMBER, run.id) },
	{ "--run-pid", NULL, "", NULL, FIELD(NUMBER, run.pid) },
	{ "--run-pid-space", NULL, "", NULL, FIELD(NUMBER, run.pid_space) },
	{ "--run-stderr", NULL, "", NULL, FIELD(NUMBER, run.stderr_id) },
	{ "--run-rank", NULL, "", NULL, FIELD(NUMBER, run.rank_mark) },
	{ "--run-folder", NULL, "", NULL, FIELD(TEXT, run.folder) },
	{ "--run-token", NULL, "", NULL, FIELD(TEXT, run.token) },
	{ "--exec-pid", NULL, "", NULL, FIELD(NUMBER, handover.pid) },
	{ "--exec-cpu-ns", NULL, "", NULL, FIELD(NUMBER, handover.cpu_ns) },
	{ "--exec-main-name", NULL, "", NULL, FIELD(NUMBER, handover.has_main_name) },
	{ "--exec-written", NULL, "", NULL, FIELD(NUMBER, handover.has_written) },
	{ "--exec-main-file", NULL, "", NULL, FIELD(NUMBER, handover.main_file) },
	{ 0 },
};

static const char *const igprof_only[] = { "-ep", "-ei", "-eu", "-np", "-j" };

static const struct value_kind {
	bool (*parse)(const char *text, uint64_t *value);
	const char *expected;
} value_kinds[] = {
	[OPTION_NUMBER] = { values_number, "a whole number" },
	[OPTION_FREQUENCY] = { values_frequency, "a frequency from 1 to 100000" },
	[OPTION_SIZE] = { values_size, "a size such as 524288, 512K or 1.5G" },
	[OPTION_SECONDS] = { values_seconds, "a time of at least 0.01 seconds, such as 30, 90s or 10m" },
	[OPTION_SIGNAL] = { values_spare_signal, "a signal that ipp can take over, such as USR1 or RTMIN+1" },
	[OPTION_HEAP_SIZE] = { values_heap_size, "none, include or delta" },
};

static bool is_named(const char *name, const char *word, size_t length)
{
	return name && strlen(name) == length && !memcmp(name, word, length);
}

static const struct option_row *find_row(const char *word, size_t length, bool from_environment)
{
	for (const struct option_row *row = option_rows; row->name; row++)
		if (is_named(row->name, word, length) || is_named(row->alias, word, length))
			return row->help || from_environment ? row : NULL;
	return NULL;
}

static int refuse(const char *word, struct text *error)
{
	bool is_igprof_option = text_starts_with(word, "-fp");

	for (size_t i = 0; i < COUNT(igprof_only); i++)
		is_igprof_option |= !strcmp(word, igprof_only[i]);
	if (is_igprof_option)
		text_format(error, "igprof's option %s is not in ipp", word);
	else
		text_format(error, "unknown option %s", word);
	return -1;
}

static int store(struct options *options, const struct option_row *row, const char *value, struct text *error)
{
	void *field = (char *)options + row->offset;

	if (row->kind == OPTION_FLAG) {
		if (value)
			text_format(error, "%s takes no value", row->name);
		*(bool *)field = true;
	} else if (!value || !*value) {
		text_format(error, "%s needs a value: %s %s", row->name, row->name, row->argument);
	} else if (row->kind == OPTION_TEXT) {
		*(const char **)field = value;
	} else if (row->kind == OPTION_LIST) {
		struct option_list *list = field;

		if (list->count == OPTIONS_MAX_REPEATS)
			text_format(error, "%s can be given at most %d times", row->name,
				    OPTIONS_MAX_REPEATS);
		else
			list->items[list->count++] = value;
	} else if (!value_kinds[row->kind].parse(value, field)) {
		text_format(error, "%s %s: expected %s", row->name, value, value_kinds[row->kind].expected);
	}
	return error->length ? -1 : 0;
}

#define OR_MODE_IS_SET(member, profiler, kind, ...) || MODE_IS_SET_##kind(options->member)

/* Sets the options that follow from others, and the defaults. */
static void imply(struct options *options)
{
	options->heap |=
		options->sample_bytes || options->growth_bytes || options->heap_size || options->python_heap;
	options->no_python |= options->as_igprof;
	options->no_checkpoint |= options->as_igprof;
	options->trace |= options->trace_bytes != 0;
	options->regions |= options->trace || options->regions_report;

	options->script_lines = options->regions;
	options->waits = options->wall;
	options->snapshots = options->flag_file || options->dump_every_ns || options->dump_signal;
	options->helpers = options->waits || options->events.count || options->snapshots;

	bool has_mode = false MODES(OR_MODE_IS_SET);

	options->cpu |= !has_mode || (options->frequency && !options->user && !options->wall);
	options->openmp = options->openers = !options->no_openmp && !options->as_igprof;
	options->pulse = !options->as_igprof;
	options->compress |= !options->as_igprof && options->output && *options->output != '|' &&
			     text_ends_with(options->output, ".gz");
	if (!options->frequency)
		options->frequency = DEFAULT_FREQUENCY;
}

static int parse(struct options *options, char *const *words, bool from_environment, struct text *error)
{
	int used = 0;

	*options = (struct options){ 0 };
	while (words[used] && words[used][0] == '-' && strcmp(words[used], "--") != 0) {
		const char *word = words[used++];
		const char *equals = word[1] == '-' ? strchr(word, '=') : NULL;
		size_t length = equals ? (size_t)(equals - word) : strlen(word);
		const struct option_row *row = find_row(word, length, from_environment);
		const char *value = equals ? equals + 1 : NULL;

		if (!row)
			return refuse(word, error);
		if (row->argument && !value && words[used])
			value = words[used++];
		if (store(options, row, value, error) < 0)
			return -1;
	}
	if (options->sample_bytes && options->heap_size) {
		text_add(error, "--sample-heap and -mo do not combine");
		return -1;
	}
	if (options->ranks && values_next_rank(options->ranks, 0) == UINT64_MAX) {
		text_format(error, "--ranks %s: expected a list such as 0,2,8-15", options->ranks);
		return -1;
	}
	if (options->trace_bytes && options->trace_bytes < MIN_TRACE_BYTES) {
		text_add(error, "--trace-size: expected at least 64K");
		return -1;
	}
	if (options->python_heap && (options->no_python || options->as_igprof)) {
		text_format(error, "--python-heap and %s do not combine",
			    options->no_python ? "--no-python" : "--igprof");
		return -1;
	}
	if (options->count_got && !options->counted.count) {
		text_add(error, "--count-got needs --count PATTERN");
		return -1;
	}
	imply(options);
	return used;
}

int options_from_words(struct options *options, char *const *words, struct text *error)
{
	return parse(options, words, false, error);
}

/* Unquotes the word at *text in place, and moves *text past it. Returns false if a quote is left open. */
static bool take_word(char **text)
{
	char *in = *text, *out = in, quote = 0;

	for (; *in && (quote || !strchr(" \t\r\n", *in)); in++) {
		if (*in == quote)
			quote = 0;
		else if (!quote && (*in == '\'' || *in == '"'))
			quote = *in;
		else if (*in == '\\' && quote != '\'' && in[1])
			*out++ = *++in;
		else
			*out++ = *in;
	}
	*text = in + (*in != '\0');
	*out = '\0';
	return !quote;
}

int options_from_text(struct options *options, char *text, struct text *error)
{
	char *words[MAX_WORDS + 1];
	int count = 0;

	while (*(text += strspn(text, " \t\r\n"))) {
		words[count++] = text;
		if (count == MAX_WORDS || !take_word(&text)) {
			text_add(error, count == MAX_WORDS ? "too many words" : "a quote is not closed");
			return -1;
		}
	}
	words[count] = NULL;

	int used = parse(options, words, true, error);

	return used < 0 || used == count ? used : refuse(words[used], error);
}
