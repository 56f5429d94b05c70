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

/* Whether the report holds the notes and went where standard error goes, so that warnings would repeat them.
 */
static bool notes_were_shown(const struct request *request)
{
	struct stat out, err;

	return request->format->output == OUTPUT_TEXT_WITH_NOTES && !request->options.igprof &&
	       !request->output && fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
	       file_is_same(&out, &err);
}

static int analyse(const struct command_line *command, struct error *err)
{
	struct notes notes = { .strings = strings_create() };

	remove_temporary_at_any_end();
	progress_enable(command->verbose);
	int rc = analysis_run(&command->request, &notes, err);
	progress_end();
	progress_step(rc < 0 ? "failed" : "done", "");
	for (uint32_t i = notes.captions;
	     rc >= 0 && i < notes.sentences.count && !notes_were_shown(&command->request); i++)
		text_put_line("ipp-analyse: warning: ", notes.sentences.items[i], stderr);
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
