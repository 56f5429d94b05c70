/* dump_names.c - builds the names of dumps from -o, the rank, the pid and a number. */
#include "lib/dump/dump_names.h"

#include "lib/base/sys.h"
#include "lib/options/run.h"
#include "lib/options/values.h"
#include "lib/process/process.h"

#include <errno.h>
#include <string.h>

#define SUFFIX ".gz"

#define CHECKPOINT_NUMBER UINT_MAX /* for make_name() */

static unsigned snapshots, next_number = 1;
static bool has_used_main, watches_main;
static struct destination own; /* the name of the last dump, once any dump has used it */
static struct destination checkpoint;
static uint64_t checkpoint_identity; /* 0 unless this program has one */
static bool checkpoint_has_pid;

static void set_path(struct destination *destination, const char *path, struct text *text)
{
	if (*path == '|')
		text_add(text, path);
	else
		run_add_path(&process.options.run, path, text);
	destination->kind = output_target_kind(destination->path);
}

/* Whether -o names a file, from which other names can be derived. A command or a stream gets one dump, and
 * the other dumps get default names. */
static bool has_stem(void)
{
	static struct destination output;
	struct text text = TEXT_IN(output.path);

	if (!process.options.output)
		return false;
	set_path(&output, process.options.output, &text);
	return output.kind == OUTPUT_FILE;
}

static bool has_suffix(void)
{
	return text_ends_with(process.options.output, SUFFIX);
}

static size_t stem_length(void)
{
	return strlen(process.options.output) - (has_suffix() ? strlen(SUFFIX) : 0);
}

static const char *default_stem(void)
{
	return process.options.as_igprof ? "igprof" : "ipp";
}

void dump_names_add_stem(struct text *text)
{
	const struct options *options = &process.options;

	if (!has_stem()) {
		run_add_path(&options->run, default_stem(), text);
		return;
	}
	if (*options->output != '/')
		run_add_path(&options->run, "", text);
	output_pattern_add(options, stem_length(),
			   &(struct output_pattern_owner){ &process.job, process.argv0, process.pid }, text);
}

void dump_names_add_job_wildcard(struct text *text)
{
	const struct options *options = &process.options;

	if (!has_stem()) {
		text_format(text, "%s.*.r*" SUFFIX, default_stem());
		return;
	}
	text_add(text, *options->output == '-' ? "./" : "");
	output_pattern_add(options, stem_length(), NULL, text);
	text_format(text, "%s%s", output_pattern_has(options, 'r') ? "" : ".r*", has_suffix() ? SUFFIX : "");
}

bool dump_names_add_run_wildcard(struct text *text)
{
	const struct options *options = &process.options;

	if (!has_stem() || output_pattern_has(options, 'r') || output_pattern_has(options, 'p') ||
	    output_pattern_has(options, 'n'))
		return dump_names_add_field_wildcard(text);
	for (int with_pid = 0; with_pid < 2; with_pid++) {
		text_format(text, "%s%s", with_pid ? " " : "", *options->output == '-' ? "./" : "");
		output_pattern_add(options, stem_length(), NULL, text);
		text_format(text, "%s%s", with_pid ? ".p[0-9]*" : "", has_suffix() ? SUFFIX : "");
	}
	return true;
}

bool dump_names_add_field_wildcard(struct text *text)
{
	const struct options *options = &process.options;

	if (!has_stem() || !(output_pattern_has(options, 'r') || output_pattern_has(options, 'p') ||
			     output_pattern_has(options, 'n')))
		return false;
	text_add(text, *options->output == '-' ? "./" : "");
	output_pattern_add(options, stem_length(), NULL, text);
	if (!text_ends_with(text->data, "*"))
		text_add(text, "*");
	text_add(text, has_suffix() ? SUFFIX : "");
	return true;
}

static int make_name(struct destination *destination, bool with_pid, unsigned number)
{
	struct text text = TEXT_IN(destination->path);
	bool from_output = has_stem();

	dump_names_add_stem(&text);
	if (!from_output)
		text_format(&text, ".%.*s", PATTERN_PROGRAM_BYTES, text_base_name(process.argv0));
	if (process.job.is_parallel && !(from_output && output_pattern_has(&process.options, 'r')))
		text_format(&text, ".r%lu", process.job.rank);
	if (!from_output && process.options.as_igprof)
		text_format(&text, ".%d.%lu.%06lu", process.pid, process.start_ns / NS_PER_SECOND,
			    process.start_ns % NS_PER_SECOND / 1000);
	else if (!from_output || (with_pid && !output_pattern_has(&process.options, 'p')))
		text_format(&text, ".p%d", process.pid);
	destination->is_checkpoint = number == CHECKPOINT_NUMBER;
	if (destination->is_checkpoint)
		text_add(&text, ".part");
	else if (number)
		text_format(&text, ".s%04u", number);
	if (!from_output || has_suffix() || destination->is_checkpoint)
		text_add(&text, SUFFIX);
	destination->kind = from_output ? output_target_kind(destination->path) : OUTPUT_FILE;
	destination->compress = process.options.compress || !from_output || destination->is_checkpoint;
	return text.cut ? -ENAMETOOLONG : 0;
}

/* The run's id and the CPU time are near the start of a plain dump, and in the gzip header of a compressed
 * one. */
struct dump_head dump_names_read_head(const char *path)
{
	static char start[4096];
	long length = sys_read_file(path, start, sizeof(start));
	const char *run = length > 0 ? memmem(start, (size_t)length, "run=", strlen("run=")) : NULL;
	const char *time = run ? strstr(run, "cpu-ns=") : NULL;
	struct dump_head head = { 0 };

	if (run) {
		run += strlen("run=");
		values_take_digits(&run, 16, &head.run_id);
	}
	if (time) {
		time += strlen("cpu-ns=");
		values_take_digits(&time, 10, &head.cpu_ns);
	}
	return head;
}

bool dump_names_is_of_run(const char *path)
{
	return dump_names_read_head(path).run_id == process.options.run.id;
}

enum { NO_FILE = 1 };

/* It is never 0, and is short enough for an option. */
static uint64_t identity_of(const char *path)
{
	struct stat file;

	return sys_stat(path, &file) < 0 ? NO_FILE
					 : 2 + (hash_mix(hash_mix(file.st_ino) ^ sys_ns(file.st_mtim)) >> 16);
}

bool dump_names_is_of_rival(const struct destination *destination)
{
	if (!watches_main || !destination->is_main || identity_of(destination->path) == process.main_file)
		return false;

	uint64_t run_id = dump_names_read_head(destination->path).run_id;

	return run_id && run_id != process.options.run.id;
}

/* Processes that mistake their rank all take it for 0, so the others need not trouble the file server. */
static void watch_main(void)
{
	static struct destination main_name;

	watches_main = process.has_main_name && !process.job.rank && !process.options.as_igprof &&
		       has_stem() && make_name(&main_name, false, 0) == 0;
	/* With %n in -o, the earlier program has watched another name. */
	if (watches_main && (!process.main_file || output_pattern_has(&process.options, 'n')))
		process.main_file = identity_of(main_name.path);
}

static bool main_is_taken(void)
{
	static struct destination main_name;

	return has_stem() && make_name(&main_name, false, 0) == 0 && main_name.kind == OUTPUT_FILE &&
	       dump_names_is_of_run(main_name.path);
}

/* A rank of an inner job holds a claim on its main name until its dump is written. From then on, that dump
 * keeps the ranks of a later job in the same run from taking the name. */
void dump_names_claim_main(void)
{
	const struct run *run = &process.options.run;
	bool is_first = run->token && sys_unlink(run->token) == 0;

	if (output_pattern_has(&process.options, 'p')) {
		process.has_main_name = false; /* with %p in -o, every name has a pid */
	} else if (!job_is_inner(&process.job, &process.options)) {
		process.has_main_name |= is_first;
	} else if (!process.has_main_name && run_claim_rank(run, process.job.rank)) {
		process.has_main_name = !main_is_taken();
		if (!process.has_main_name)
			run_release_rank(run, process.job.rank);
	}
	watch_main();
}

void dump_names_release_main(void)
{
	if (process.has_main_name && job_is_inner(&process.job, &process.options))
		run_release_rank(&process.options.run, process.job.rank);
}

/* Earlier programs of this process, and earlier processes with this pid, may have taken some numbers. */
static int next_free_name(struct destination *destination, bool with_pid)
{
	int rc;

	do
		rc = make_name(destination, with_pid, next_number++);
	while (rc == 0 && dump_names_is_of_run(destination->path));
	return rc;
}

static int given_name(struct destination *destination, const char *name, bool from_working_folder)
{
	struct text text = TEXT_IN(destination->path);

	if (from_working_folder && *name != '/' && *name != '|') {
		long length = SYS(getcwd, destination->path, sizeof(destination->path));

		text.length = length > 0 ? (size_t)length - 1 : 0;
		text_format(&text, "/%s", name);
		destination->kind = output_target_kind(destination->path);
		return length < 0 ? (int)length : text.cut ? -ENAMETOOLONG : 0;
	}
	set_path(destination, name, &text);
	return text.cut ? -ENAMETOOLONG : 0;
}

/* Outside a job %r is 0, so an mpirun that is profiled too would replace rank 0's checkpoint. */
static int checkpoint_name(struct destination *destination)
{
	if (process.options.output && !strcmp(process.options.output, "/dev/null"))
		return DUMP_HAS_NO_CHECKPOINT;

	int rc = make_name(destination, !process.has_main_name || checkpoint_has_pid, CHECKPOINT_NUMBER);

	if (rc == 0 && !process.job.is_parallel && output_pattern_has(&process.options, 'r') &&
	    !checkpoint_has_pid && identity_of(destination->path) != checkpoint_identity &&
	    dump_names_is_of_run(destination->path))
		rc = make_name(destination, checkpoint_has_pid = true, CHECKPOINT_NUMBER);
	return rc < 0 || destination->kind == OUTPUT_FILE ? rc : DUMP_HAS_NO_CHECKPOINT;
}

void dump_names_keep_checkpoint(const struct destination *destination)
{
	checkpoint = *destination;
	checkpoint_identity = identity_of(checkpoint.path);
}

/* A file that has changed since is that of another run, which has the same name and is still going. */
void dump_names_remove_checkpoint(void)
{
	struct stat file;

	if (checkpoint_identity ? identity_of(checkpoint.path) == checkpoint_identity
				: watches_main && !process.options.no_checkpoint &&
					  make_name(&checkpoint, false, CHECKPOINT_NUMBER) == 0 &&
					  sys_stat(checkpoint.path, &file) == 0 && S_ISREG(file.st_mode) &&
					  sys_ns(file.st_mtim) < process.start_ns &&
					  dump_names_read_head(checkpoint.path).run_id)
		sys_unlink(checkpoint.path);
	checkpoint_identity = 0;
}

bool dump_names_has_earlier_run(void)
{
	static struct destination name;

	return watches_main &&
	       (process.main_file != NO_FILE ||
		(make_name(&name, false, CHECKPOINT_NUMBER) == 0 && identity_of(name.path) != NO_FILE));
}

static int choose(const struct dump_request *request, struct destination *destination)
{
	const char *output = process.options.output;
	bool is_numbered = request->kind == DUMP_SNAPSHOT && !request->takes_last_name;
	bool is_main = request->kind == DUMP_EXEC ? request->keeps_main_name : process.has_main_name;

	*destination = (struct destination){ .snapshot = request->kind == DUMP_SNAPSHOT ? ++snapshots : 0 };
	if (request->kind == DUMP_CHECKPOINT)
		return checkpoint_name(destination);
	if (request->destination) {
		destination->compress = request->compress;
		return given_name(destination, request->destination, true);
	}
	/* Outside a job %r is 0, so an mpirun that is profiled too would replace rank 0's dump. */
	if (is_main && !has_used_main && !process.job.is_parallel &&
	    output_pattern_has(&process.options, 'r'))
		is_main = !main_is_taken();
	if (output && ((is_main && !is_numbered) || !strcmp(output, "/dev/null"))) {
		destination->compress = process.options.compress;
		destination->is_main = true;
		has_used_main = true;
		return has_stem() ? make_name(destination, false, 0) : given_name(destination, output, false);
	}
	if (is_numbered || request->leaves_pid_name)
		return next_free_name(destination, !is_main);
	if (*own.path) {
		own.snapshot = destination->snapshot;
		*destination = own;
		return 0;
	}
	int rc = make_name(destination, true, 0);

	if (rc == 0 && dump_names_is_of_run(destination->path))
		rc = next_free_name(destination, true);
	if (rc == 0 && request->kind != DUMP_EXEC)
		own = *destination;
	return rc;
}

int dump_names_choose(const struct dump_request *request, struct destination *destination)
{
	int rc = choose(request, destination);

	return rc < 0 || request->destination || destination->kind != OUTPUT_FILE
		       ? rc
		       : output_target_make_folders(destination->path);
}

void dump_names_after_fork(void)
{
	snapshots = 0;
	next_number = 1;
	*own.path = '\0';
	checkpoint_identity = 0;
	watches_main = false;
}
