/* options.h - what to record and where to put it.
 * The launcher and the library parse the same words: the launcher from its command line, and the library
 * from the environment, where the launcher has put them. Nothing here allocates or uses the locale. */
#ifndef LIB_OPTIONS_OPTIONS_H
#define LIB_OPTIONS_OPTIONS_H

#include "lib/base/text.h"
#include "lib/options/modes.h"

#define OPTIONS_VARIABLE "IPP_OPTIONS"

enum { OPTIONS_MAX_BYTES = 32768, OPTIONS_MAX_REPEATS = 16 };

enum heap_size { HEAP_SIZE_REQUESTED, HEAP_SIZE_USABLE, HEAP_SIZE_OVERHEAD };

/* What all processes of one run share; see run.h. */
struct run {
	uint64_t id;
	uint64_t pid, pid_space; /* of the launched process */
	uint64_t rank_mark;      /* its rank in a parallel job plus one, or 0 outside such a job */
	uint64_t stderr_id;
	const char *folder; /* the folder from which relative paths count */
	const char *token;  /* with -t, a file; the process that removes it is the first to match */
};

/* What a program tells the one that replaces it by exec: the process that this is meant for, the CPU time
 * used so far, and the two flags of the same names in struct process. */
struct handover {
	uint64_t pid, cpu_ns, has_main_name, has_written, main_file;
};

/* The values of an option that may be repeated. */
struct option_list {
	const char *items[OPTIONS_MAX_REPEATS];
	unsigned count;
};

#define MODE_MEMBER(member, profiler, kind, ...) MODE_TYPE_##kind member;

struct options {
	MODES(MODE_MEMBER)
	bool snapshots; /* a helper thread writes them */
	bool helpers;   /* there may be helper threads */
	bool python_heap, no_python, no_openmp, no_checkpoint;
	bool count_got, regions_report, list_events;
	bool compress, debug, quiet, paused, keep_on_fork, as_igprof, help, version;
	const char *target, *output, *flag_file, *ranks, *ignored;
	uint64_t frequency, heap_size, sample_bytes, growth_bytes, dump_every_ns, dump_signal;
	uint64_t trace_bytes; /* 0 for the default */
	struct run run;
	struct handover handover;
};

enum option_kind {
	OPTION_FLAG,
	OPTION_TEXT,
	OPTION_LIST,
	OPTION_NUMBER,
	OPTION_FREQUENCY,
	OPTION_SIZE,
	OPTION_SECONDS,
	OPTION_SIGNAL,
	OPTION_HEAP_SIZE
};

struct option_row {
	const char *name, *alias, *argument;
	const char *help; /* NULL for an internal option, which only IPP_OPTIONS may have */
	enum option_kind kind;
	size_t offset; /* in struct options */
};

/* Ends with a row that has no name. */
extern const struct option_row option_rows[];

/* Parses the options at the start of a command line. `words` ends with NULL, and the options point into its
 * strings. Returns how many words they take, not counting "--", or -1 with a message in `error`. */
int options_from_words(struct options *options, char *const *words, struct text *error);

/* The same for the value of IPP_OPTIONS, which is split into words in place, as a shell would split it. */
int options_from_text(struct options *options, char *text, struct text *error);

#endif
