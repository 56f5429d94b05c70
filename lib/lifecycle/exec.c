/* exec.c - the hooks through which the host starts other programs. The new program must inherit the signal
 * state that the host has set up, and none of the library's. */
#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/dump/dump.h"
#include "lib/dump/dump_names.h"
#include "lib/options/program.h"
#include "lib/options/run.h"
#include "lib/process/log.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/profiler.h"
#include "lib/signals/signals.h"

#include <alloca.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 34)
EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags);
#endif

enum exec_form { EXEC_PATH, EXEC_SEARCH, EXEC_FD, EXEC_AT };

struct exec {
	enum exec_form form;
	int fd, flags;
	const char *path;
	char *const *argv, *const *envp;
};

static int call_real(const struct exec *e, char *const *envp)
{
	__typeof__(execveat) *next_execveat = NEXT_OPTIONAL("execveat");

	switch (e->form) {
	case EXEC_PATH:
		return NEXT(execve)(e->path, e->argv, envp);
	case EXEC_SEARCH:
		return NEXT(execvpe)(e->path, e->argv, envp);
	case EXEC_FD:
		return NEXT(fexecve)(e->fd, e->argv, envp);
	default:
		if (next_execveat)
			return next_execveat(e->fd, e->path, e->argv, envp, e->flags);
		errno = (int)-SYS(execveat, e->fd, e->path, e->argv, envp, e->flags); /* before glibc 2.34 */
		return -1;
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
		preloaded |= text_starts_with(*envp, "LD_PRELOAD=") && strstr(*envp, "libipp");
	}
	return preloaded && options && run_owns(&process.options.run, *options) ? options : NULL;
}

/* Returns a copy of `envp` whose options carry the handover, or NULL. The copy lies in *bytes of new
 * pages. */
static char **hand_over(char *const *envp, char *const *options, bool has_main_name, size_t *bytes)
{
	size_t length = strlen(*options), count = (size_t)(options - envp) + 2;

	while (envp[count - 1])
		count++;
	*bytes = count * sizeof(*envp) + length + 256;

	char **copy = pages_map(*bytes);

	if (copy) {
		struct text text = text_start((char *)(copy + count), *bytes - count * sizeof(*envp));
		struct handover handover = { (uint64_t)process.pid, sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID),
					     has_main_name, process.has_written };

		run_add_handover(*options, &handover, &text);
		memcpy(copy, envp, count * sizeof(*envp));
		copy[options - envp] = text.data;
	}
	return copy;
}

static int call_as_host(const struct exec *e, char *const *envp, bool library_follows)
{
	struct exec_signals shown =
		signals_before_exec(library_follows ? SUCCESSOR_PROFILED : SUCCESSOR_BY_EXEC);
	int rc = call_real(e, envp), error = errno;

	signals_after_exec(shown);
	errno = error;
	return rc;
}

/* Whether the file does not exist. Shells and interpreters search PATH by trying exec in each folder, and
 * each attempt should not cost a dump. */
static bool is_bound_to_fail(const struct exec *e)
{
	bool is_path = e->form == EXEC_PATH || (e->form == EXEC_SEARCH && strchr(e->path, '/'));
	long rc = is_path ? SYS(faccessat, AT_FDCWD, e->path, F_OK) : 0;

	return rc == -ENOENT || rc == -ENOTDIR || rc == -EFAULT;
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
	if (!process.in_run || is_bound_to_fail(e))
		return call_real(e, e->envp);

	char *const *options = find_options(e->envp);
	const char *argv0 = e->argv && e->argv[0] ? e->argv[0] : "";
	bool is_target = process_is_target(argv0);

	if (process_in_vfork_child())
		return call_as_host(e, e->envp, options && is_target);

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

	size_t bytes = 0;
	char **envp =
		options ? hand_over(e->envp, options, process.has_main_name && is_target, &bytes) : NULL;
	int rc = call_as_host(e, envp ? envp : e->envp, options && is_target);

	pages_unmap(envp, bytes);
	if (process.profiled)
		dump_after_failed_exec(&request);
	return rc;
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return exec(&(struct exec){ EXEC_PATH, .path = path, .argv = argv, .envp = envp });
}

EXPORT int execv(const char *path, char *const argv[])
{
	return exec(&(struct exec){ EXEC_PATH, .path = path, .argv = argv, .envp = environ });
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return exec(&(struct exec){ EXEC_SEARCH, .path = file, .argv = argv, .envp = envp });
}

EXPORT int execvp(const char *file, char *const argv[])
{
	return exec(&(struct exec){ EXEC_SEARCH, .path = file, .argv = argv, .envp = environ });
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	return exec(&(struct exec){ EXEC_FD, .fd = fd, .argv = argv, .envp = envp });
}

EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	return exec(&(struct exec){ EXEC_AT, fd, flags, path, argv, envp });
}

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

#define EXEC_LIST(name, form, has_envp)                                \
	EXPORT int name(const char *path, const char *first, ...)      \
	{                                                              \
		va_list args;                                          \
		va_start(args, first);                                 \
		int rc = exec_list(form, path, first, args, has_envp); \
		va_end(args);                                          \
		return rc;                                             \
	}

EXEC_LIST(execl, EXEC_PATH, false)
EXEC_LIST(execle, EXEC_PATH, true)
EXEC_LIST(execlp, EXEC_SEARCH, false)

/* The body of the hooks below. The children that glibc makes for these calls reach exec without passing any
 * hook, so the host's signal state is put into effect around the whole call. */
#define AS_HOST(call)                                                       \
	struct exec_signals shown = signals_before_exec(SUCCESSOR_SPAWNED); \
	__auto_type result = (call);                                        \
	signals_after_exec(shown);                                          \
	return result

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
		       const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
	AS_HOST(NEXT(posix_spawn)(pid, path, actions, attributes, argv, envp));
}

EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
			const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
	AS_HOST(NEXT(posix_spawnp)(pid, file, actions, attributes, argv, envp));
}

EXPORT int system(const char *command)
{
	AS_HOST(NEXT(system)(command));
}

static FILE *popen_as_host(const char *command, const char *mode)
{
	AS_HOST(NEXT(popen)(command, mode));
}

EXPORT FILE *popen(const char *command, const char *mode)
{
	FILE *stream = popen_as_host(command, mode);

	if (stream)
		PROFILERS_CALL(popen_opened, fileno(stream), ARCH_CALLER());
	return stream;
}
