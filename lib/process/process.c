/* process.c - reads the options from the environment, and decides whether this program is profiled. */
#include "lib/process/process.h"

#include "lib/base/sys.h"
#include "lib/options/run.h"
#include "lib/process/log.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

#define ASSIGNMENT OPTIONS_VARIABLE "="

struct process process;

static void note_command(char *const *argv)
{
	static char argv0[512], command[4097];
	struct text text = TEXT_IN(argv0);

	text_add(&text, *argv ? *argv : "");
	text = TEXT_IN(command);
	for (char *const *word = argv; *word && !text.cut; word++)
		text_format(&text, "%s%s", word == argv ? "" : " ", *word);
	process.argv0 = argv0;
	process.command = command;
}

static void note_identity(void)
{
	process.pid = sys_pid();
	process.start_ns = sys_clock_ns(CLOCK_REALTIME);
	process.start_monotonic_ns = sys_clock_ns(CLOCK_MONOTONIC);
}

/* Starts a run when the library was preloaded without the launcher. The entry in the environment is replaced
 * in place, so that the third argument of main() shows it too. */
static bool start_run(char **variable)
{
	static char assignment[OPTIONS_MAX_BYTES];
	struct text text = TEXT_IN(assignment);

	text_add(&text, *variable);

	int rc = run_start(&process.options, &process.job, &text);

	if (rc < 0 || text.cut) {
		log_error("not profiling: %s",
			  rc < 0 ? "the working folder has no name" : "too many options");
		return false;
	}
	*variable = assignment;
	return true;
}

static bool read_options(void)
{
	static char words[OPTIONS_MAX_BYTES], message[256];
	struct text text = TEXT_IN(words), error = TEXT_IN(message);
	char **variable = environ;

	while (variable && *variable && !text_starts_with(*variable, ASSIGNMENT))
		variable++;
	if (!variable || !*variable)
		return false;
	process.stderr_id = run_stderr_id();
	text_add(&text, *variable + strlen(ASSIGNMENT));
	if (text.cut || options_from_text(&process.options, words, &error) < 0) {
		log_error("not profiling: " OPTIONS_VARIABLE ": %s", text.cut ? "too long" : message);
		return false;
	}
	process.job = job_find();
	if (!job_is_chosen(&process.job, &process.options))
		return false;
	return (process.options.run.id && process.options.run.folder) || start_run(variable);
}

uintptr_t process_dynamic_value(long tag)
{
	const ElfW(Dyn) *entry = _r_debug.r_map ? _r_debug.r_map->l_ld : NULL;

	for (; entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

bool process_start(char *const *argv)
{
	const struct options *options = &process.options;

	if (!read_options())
		return false;
	note_identity();
	note_command(argv);
	process.in_run = true;
	process.launched = run_launched_me(&options->run);

	/* The handover is meant only for the program that follows an exec in the same process. Descendants
	 * inherit it too, and one of them may have the same pid in another pid namespace. */
	if (options->handover.pid == (uint64_t)process.pid &&
	    (process.launched || options->handover.pid != options->run.pid)) {
		process.cpu_before_ns = options->handover.cpu_ns;
		process.has_main_name = options->handover.has_main_name;
		process.has_written = options->handover.has_written;
		process.main_file = options->handover.main_file;
	}
	if (!process_is_target(*argv ? *argv : "")) {
		log_debug("not profiled: the name does not contain %s", options->target);
		return false;
	}
	/* An executable whose dynamic section has no DT_NEEDED, as with Go without cgo, does not use libc. It
	 * takes the TLS register and the signals for itself, so a sample would crash it. */
	if (process_dynamic_value(DT_SYMTAB) && !process_dynamic_value(DT_NEEDED)) {
		log_warning("%s does not use libc, so it cannot be profiled", text_base_name(process.argv0));
		return false;
	}
	return true;
}

void process_after_fork(void)
{
	note_identity();
	process.launched = process.has_main_name = process.has_written = false;
	process.cpu_before_ns = 0;
	process.forked = true;
}

bool process_is_target(const char *argv0)
{
	const struct options *options = &process.options;

	return !options->target ||
	       strstr(options->as_igprof ? argv0 : text_base_name(argv0), options->target);
}

bool process_is_main(void)
{
	return process.launched || process.has_main_name;
}

bool process_in_vfork_child(void)
{
	return sys_pid() != process.pid;
}

uint64_t process_age_ns(void)
{
	return sys_clock_ns(CLOCK_MONOTONIC) - process.start_monotonic_ns;
}

uint64_t process_cpu_ns(void)
{
	return sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - process.cpu_before_ns;
}
