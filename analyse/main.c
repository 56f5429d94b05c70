/* main.c - ipp-analyse: the only part that prints messages and picks the exit status. */
#include <signal.h>
#include <unistd.h>

#include "analyse/base/file.h"
#include "analyse/base/libiberty.h"
#include "analyse/base/progress.h"
#include "analyse/cli/options.h"
#include "analyse/driver/analysis.h"
#include "analyse/formats.h"

static void end_by_signal(int signal)
{
	output_remove_temporary();
	raise(signal);
}

static void remove_temporary_at_any_end(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU };
	struct sigaction action = { .sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND }, old;

	for (size_t i = 0; i < LENGTH(signals); i++)
		if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
	signal(SIGXFSZ, SIG_IGN); /* the write then fails, and says why */
	atexit(output_remove_temporary);
}

/* Writes the notes to standard error, unless the report holds them and goes to the same place. A report for
 * people that goes into a pipe may reach the terminal or not, so the terminal then gets only a hint. */
static void warn_of_notes(const struct request *request, const struct notes *notes)
{
	enum format_output kind = request->format->output;
	uint32_t count = notes->sentences.count - notes->captions;
	struct stat out, err;

	if (count && !request->options.igprof &&
	    (kind == OUTPUT_TEXT_WITH_NOTES || kind == OUTPUT_DATA_WITH_NOTES || kind == OUTPUT_PICTURE) &&
	    (request->output && strcmp(request->output, "-") != 0 ? stat(request->output, &out)
								  : fstat(STDOUT_FILENO, &out)) == 0) {
		if (fstat(STDERR_FILENO, &err) == 0 && file_is_same(&out, &err))
			return;
		if (kind == OUTPUT_TEXT_WITH_NOTES && S_ISFIFO(out.st_mode) && isatty(STDERR_FILENO)) {
			fprintf(stderr, "ipp-analyse: warning: see the %s at the head of the report\n",
				count == 1 ? "note" : "notes");
			return;
		}
	}
	for (uint32_t i = notes->captions; i < notes->sentences.count; i++)
		text_put_line("ipp-analyse: warning: ", notes->sentences.items[i], stderr);
}

static int analyse(const struct command_line *command, struct error *err)
{
	struct notes notes = { .strings = strings_create() };

	remove_temporary_at_any_end();
	progress_enable(command->verbose);
	int rc = analysis_run(&command->request, &notes, err);
	progress_end();
	progress_step(rc < 0 ? "failed" : "done", "");
	if (rc >= 0)
		warn_of_notes(&command->request, &notes);
	notes_free(&notes);
	strings_destroy(notes.strings);
	return rc;
}

static int print_help_or_version(const struct command_line *command, struct error *err)
{
	struct output out;

	if (output_open(&out, NULL, err) < 0)
		return -1;
	if (command->help)
		options_help(formats, out.stream);
	else
		fputs("ipp-analyse " IPP_VERSION "\n", out.stream);
	return output_commit(&out, err);
}

int main(int argc, char **argv)
{
	struct command_line command = { 0 };
	enum exit_status status = EXIT_DONE;
	struct error err;

	(void)argc;
	xmalloc_set_program_name("ipp-analyse");
	lack_of_memory_is_fatal = true;
	if (options_parse(&command, formats, argv, &err) < 0) {
		text_put_line("ipp-analyse: ", err.message, stderr);
		fputs("ipp-analyse --help lists the options.\n", stderr);
		status = EXIT_USAGE;
	} else {
		int rc = (command.help || command.version ? print_help_or_version : analyse)(&command, &err);

		if (rc != 0) {
			text_put_line("ipp-analyse: ", err.message, stderr);
			status = rc < 0 ? EXIT_FAILED : EXIT_THRESHOLD;
		}
	}
	request_free(&command.request);
	return (int)status;
}
