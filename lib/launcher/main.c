/* main.c - the ipp command. It checks what it can, sets LD_PRELOAD and IPP_OPTIONS, and execs the program. */
#include "lib/base/sys.h"
#include "lib/launcher/launcher.h"
#include "lib/options/output_target.h"
#include "lib/options/program.h"
#include "lib/options/run.h"
#include "lib/options/values.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

PRINTF(2) static int fail(int status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("ipp: ", stderr);
	vfprintf(stderr, format, args);
	fputs(status == EXIT_USAGE ? "\nTry 'ipp --help'.\n" : "\n", stderr);
	va_end(args);
	return status;
}

static int finish_printing(void)
{
	return fflush(stdout) == 0 ? 0 : fail(EXIT_FAILURE, "standard output: %s", strerror(errno));
}

static int print_help(void)
{
	puts("Usage: ipp [MODE...] [OPTION...] [--] PROGRAM [ARG...]\n"
	     "Runs PROGRAM and writes its profile, by default to ipp.PROGRAM.pPID.gz. Modes combine.\n");
	for (const struct option_row *row = option_rows; row->name; row++) {
		if (!row->help)
			continue;

		int width = printf("  %s %s", row->name, row->argument ? row->argument : "");

		printf("%*s%s\n", 26 - width, "", row->help);
	}
	puts("\nThen: ipp-analyse FILE. See ipp(1), and ipp(7) for a tutorial.");
	return finish_printing();
}

/* Starts the run, and sets IPP_OPTIONS to the user's options followed by those that describe the run. */
static int pass_options(struct options *options, const struct job *job, char *const *words, int count)
{
	static char value[OPTIONS_MAX_BYTES];
	struct text text = TEXT_IN(value);

	for (int i = 0; i < count; i++) {
		text_add(&text, i ? " " : "");
		text_add_word(&text, words[i]);
	}
	if (options->as_igprof && options->compress && !options->output)
		text_format(&text, " -o igprof.%d.gz", getpid());

	int rc = run_start(options, job, &text);

	if (rc < 0)
		return fail(EXIT_FAILURE, "the working folder: %s", strerror(-rc));
	options->handover.cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	run_add_handover("", &options->handover, &text);
	if (text.cut || setenv(OPTIONS_VARIABLE, value, 1) != 0)
		return fail(EXIT_USAGE, "the options are longer than %d bytes", OPTIONS_MAX_BYTES);
	return 0;
}

static int check_output(const struct options *options, const struct job *job, const char *argv0)
{
	int rc = output_target_check(options, &(struct output_pattern_owner){ job, argv0, getpid() });

	if (rc < 0)
		return fail(EXIT_FAILURE, "%s: cannot write the profile there: %s",
			    options->output ? options->output : options->run.folder, strerror(-rc));
	return 0;
}

static int cannot_run(const char *name, int error)
{
	if (error == ENOENT && !strchr(name, '/'))
		return fail(EXIT_NOT_FOUND, "%s: command not found", name);
	return fail(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s: %s", name, strerror(error));
}

static int launch(const struct options *options, char *const *command)
{
	static char path[PATH_MAX];
	int error = program_find(command[0], path);

	if (error)
		return cannot_run(command[0], error);
	const char *obstacle = options->quiet ? NULL : program_obstacle(path);

	if (obstacle)
		fprintf(stderr, "ipp: warning: %s %s, so it runs without being profiled\n", command[0],
			obstacle);
	if (options->debug)
		fprintf(stderr, "ipp: LD_PRELOAD=%s\nipp: " OPTIONS_VARIABLE "=%s\n", getenv("LD_PRELOAD"),
			getenv(OPTIONS_VARIABLE));
	if (options->dump_signal) /* see lib/signals/signals.h */
		signal((int)options->dump_signal, SIG_IGN);
	execvp(path, command);
	if (errno == ENOENT)
		return fail(EXIT_NOT_FOUND, "%s: its interpreter or loader does not exist", command[0]);
	return cannot_run(command[0], errno);
}

int main(int argc, char **argv)
{
	static char message[2 * PATH_MAX];
	struct text error = TEXT_IN(message);
	struct options options;
	char **words = argv + (argc > 0);

	if (argc > 0 && !strcmp(text_base_name(argv[0]), "igprof"))
		*--words = "--igprof";

	int count = options_from_words(&options, words, &error);

	if (count < 0)
		return fail(EXIT_USAGE, "%s", message);
	if (options.help)
		return print_help();
	if (options.version) {
		puts("ipp " IPP_VERSION);
		return finish_printing();
	}
	if (options.list_events) {
		launcher_list_events();
		return finish_printing();
	}
	char *const *command = words + count + (words[count] && !strcmp(words[count], "--"));

	if (!command[0])
		return fail(EXIT_USAGE, "no program to run");

	struct job job = job_find();

	if (!job_is_chosen(&job, &options)) {
		if (!job.rank && job.size && values_next_rank(options.ranks, 0) >= job.size && !options.quiet)
			fprintf(stderr, "ipp: warning: --ranks %s names none of the job's %lu ranks\n",
				options.ranks, job.size);
		return launch(&(struct options){ .quiet = true }, command);
	}
	int status = launcher_check_events(&options, &error);

	if (status)
		return fail(status, "%s", message);
	if (launcher_preload(&options, &error) < 0)
		return fail(EXIT_FAILURE, "%s", message);
	status = pass_options(&options, &job, words, count);
	if (!status)
		status = check_output(&options, &job, command[0]);
	if (!status)
		status = launch(&options, command);
	if (options.run.token)
		unlink(options.run.token);
	return status;
}
