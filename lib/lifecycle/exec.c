/* exec.c - the hooks through which the host replaces its program. The new program must inherit the signal
 * state that the host has set up, and none of the library's. */
#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/dump/dump.h"
#include "lib/dump/dump_names.h"
#include "lib/lifecycle/lifecycle.h"
#include "lib/loader/exports.h"
#include "lib/options/libraries.h"
#include "lib/options/program.h"
#include "lib/options/run.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/signals/signals.h"

#include <alloca.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum exec_form { EXEC_PATH, EXEC_SEARCH, EXEC_FD, EXEC_AT };

struct exec {
	enum exec_form form;
	int fd, flags;
	const char *path;
	char *const *argv, *const *envp;
};

static int call_real(const struct exec *e, char *const *envp)
{
	int (*next_execveat)(int, const char *, char *const *, char *const *, int) = NEXT_NAMED("execveat");

	switch (e->form) {
	case EXEC_PATH:
		return NEXT(execve)(e->path, e->argv, envp);
	case EXEC_SEARCH:
		return NEXT(execvpe)(e->path, e->argv, envp);
	case EXEC_FD:
		return NEXT(fexecve)(e->fd, e->argv, envp);
	default:
		return next_execveat(e->fd, e->path, e->argv, envp, e->flags);
	}
}

/* Returns the entry of `envp` that has this run's options, or NULL if the new program will not load the
 * library with them. */
static char *const *find_options(char *const *envp)
{
	char *const *options = NULL;
	bool preloaded = false;

	for (; envp && *envp; envp++) {
		if (!options && text_starts_with(*envp, OPTIONS_VARIABLE "="))
			options = envp;
		preloaded |=
			text_starts_with(*envp, "LD_PRELOAD=") && libraries_are_in(strchr(*envp, '=') + 1);
	}
	return preloaded && options && run_owns(&process.options.run, *options) ? options : NULL;
}

/* Returns a copy of `envp` whose options carry the handover, or NULL. The copy lies in *bytes of new
 * pages. */
static char **hand_over(char *const *envp, char *const *options, const struct handover *handover,
			size_t *bytes)
{
	size_t length = strlen(*options), count = (size_t)(options - envp) + 2;

	while (envp[count - 1])
		count++;
	*bytes = count * sizeof(*envp) + length + 256;

	char **copy = pages_map(*bytes);

	if (copy) {
		struct text text = text_start((char *)(copy + count), *bytes - count * sizeof(*envp));

		run_add_handover(*options, handover, &text);
		memcpy(copy, envp, count * sizeof(*envp));
		copy[options - envp] = text.data;
	}
	return copy;
}

static int call_as_host(const struct exec *e, char *const *envp)
{
	struct exec_signals shown = signals_before_exec(SUCCESSOR_BY_EXEC);
	int rc = call_real(e, envp);

	signals_after_exec(&shown);
	return rc;
}

/* Whether there is no file that could be run. Shells and interpreters search PATH by trying exec in each
 * folder, and programs try one command after another. Each attempt should not cost a dump. A wrapper, such as
 * fakechroot's, may find a file that is not there. */
static NOINLINE bool is_bound_to_fail(const struct exec *e)
{
	if (lookup_next(e->form == EXEC_SEARCH ? "execvpe"
			: e->form == EXEC_AT   ? "execveat"
					       : "execve")
		    .object != lookup_libc())
		return false;

	char found[PATH_MAX];
	int error = e->form == EXEC_SEARCH                              ? program_find(e->path, found)
		    : e->form == EXEC_PATH                              ? program_check(AT_FDCWD, e->path)
		    : e->form == EXEC_AT && !(e->flags & AT_EMPTY_PATH) ? program_check(e->fd, e->path)
									: 0;

	return error == ENOENT || error == ENOTDIR || error == EACCES || error == EISDIR || error == ELOOP ||
	       error == ENAMETOOLONG || error == EFAULT;
}

/* Warns if the new program cannot load the library. Otherwise the user would take an earlier run's dump for
 * this one's. */
static NOINLINE void warn_of_obstacle(const struct exec *e)
{
	static char found[PATH_MAX];
	const char *path = e->form == EXEC_PATH ? e->path : NULL;

	if (e->form == EXEC_SEARCH && program_find(e->path, found) == 0)
		path = found;

	const char *obstacle = path ? program_obstacle(path) : NULL;

	if (obstacle)
		log_notice("warning: %s %s, so it runs without being profiled", e->path, obstacle);
}

static int exec(const struct exec *e)
{
	if (process_in_vfork_child())
		return call_as_host(e, e->envp);
	if (is_bound_to_fail(e))
		return call_real(e, e->envp);

	char *const *options = find_options(e->envp);
	const char *argv0 = e->argv && e->argv[0] ? e->argv[0] : "";
	bool is_target = process_is_target(argv0);

	/* The main name, which is the one without a pid, passes to the new program unless -t rules that
	 * program out. */
	bool keeps_main_name = process.has_main_name && !is_target;
	struct dump_request request = { .kind = DUMP_EXEC,
					.end = "exec",
					.keeps_main_name = keeps_main_name,
					.ends_run = process.launched && !options,
					.leaves_pid_name = !process.has_main_name && options && is_target };

	if (process.profiled)
		dump_write(&request);
	if (keeps_main_name || !options)
		dump_names_release_main();
	if (process.launched && options)
		warn_of_obstacle(e);
	if (process.launched && !options) {
		log_notice("%s is not profiled: its environment lacks this run's LD_PRELOAD "
			   "or " OPTIONS_VARIABLE,
			   argv0);
		dump_notice();
	}

	/* The time of a program that has written no dump is left to the next one. */
	bool leaves_time = process.profiled && !request.written;
	struct handover handover = { (uint64_t)process.pid,
				     leaves_time ? process.cpu_before_ns
						 : sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID),
				     process.has_main_name && is_target, process.has_written,
				     process.main_file };
	size_t bytes = 0;
	char **envp = options ? hand_over(e->envp, options, &handover, &bytes) : NULL;

	exit_hold_off();

	int rc = call_as_host(e, envp ? envp : e->envp);

	exit_allow();
	pages_unmap(envp, bytes);
	if (process.profiled)
		dump_after_failed_exec(&request);
	return rc;
}

static int hook_execve(const char *path, char *const argv[], char *const envp[])
{
	return exec(&(struct exec){ EXEC_PATH, .path = path, .argv = argv, .envp = envp });
}
HOOK(core, execve);

static int hook_execv(const char *path, char *const argv[])
{
	return exec(&(struct exec){ EXEC_PATH, .path = path, .argv = argv, .envp = environ });
}
HOOK(core, execv);

static int hook_execvpe(const char *file, char *const argv[], char *const envp[])
{
	return exec(&(struct exec){ EXEC_SEARCH, .path = file, .argv = argv, .envp = envp });
}
HOOK(core, execvpe);

static int hook_execvp(const char *file, char *const argv[])
{
	return exec(&(struct exec){ EXEC_SEARCH, .path = file, .argv = argv, .envp = environ });
}
HOOK(core, execvp);

static int hook_fexecve(int fd, char *const argv[], char *const envp[])
{
	return exec(&(struct exec){ EXEC_FD, .fd = fd, .argv = argv, .envp = envp });
}
HOOK(core, fexecve);

static int hook_execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	return exec(&(struct exec){ EXEC_AT, fd, flags, path, argv, envp });
}
HOOK_WITH(core, execveat, hook_execveat);

static int exec_list(enum exec_form form, const char *path, const char *first, va_list args, bool has_envp)
{
	size_t count = 2;
	va_list again;

	va_copy(again, args);
	while (va_arg(again, char *))
		count++;
	va_end(again);

	char **argv = alloca(count * sizeof(*argv));

	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(args, char *);
	return exec(&(struct exec){ form, .path = path, .argv = argv,
				    .envp = has_envp ? va_arg(args, char **) : environ });
}

#define EXEC_LIST(name, form, has_envp)                                  \
	static int hook_##name(const char *path, const char *first, ...) \
	{                                                                \
		va_list args;                                            \
		va_start(args, first);                                   \
		int rc = exec_list(form, path, first, args, has_envp);   \
		va_end(args);                                            \
		return rc;                                               \
	}                                                                \
	HOOK(core, name)

EXEC_LIST(execl, EXEC_PATH, false);
EXEC_LIST(execle, EXEC_PATH, true);
EXEC_LIST(execlp, EXEC_SEARCH, false);
