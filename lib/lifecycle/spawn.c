/* spawn.c - the hooks through which the host starts a program in a new process. The children that glibc makes
 * for these calls reach exec without passing any hook, so the host's signal state is put into effect around
 * the whole call. */
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/profiler.h"
#include "lib/signals/signals.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <wordexp.h>

/* Evaluates `call` in the host's signal state. */
#define AS_HOST(successor, call)                                            \
	({                                                                  \
		struct exec_signals shown = signals_before_exec(successor); \
		__auto_type result = (call);                                \
		signals_after_exec(&shown);                                 \
		result;                                                     \
	})

/* pidfd_spawn() has this type too, with a descriptor in place of the pid. */
typedef __typeof__(posix_spawn) spawn_function;

/* Many callers ask for an empty mask, and the default action of every signal. That of --dump-signal would end
 * the child. */
static void shield(posix_spawnattr_t *attributes, const struct exec_signals *shown)
{
	int sig = (int)process.options.dump_signal;
	sigset_t set;

	posix_spawnattr_getsigdefault(attributes, &set);
	sigdelset(&set, sig);
	posix_spawnattr_setsigdefault(attributes, &set);
	if (shown->needs_dump_signal_blocked) {
		posix_spawnattr_getsigmask(attributes, &set);
		sigaddset(&set, sig);
		posix_spawnattr_setsigmask(attributes, &set);
	}
}

static int spawn(spawn_function *next, int *child, const char *path,
		 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
		 char *const argv[], char *const envp[])
{
	struct exec_signals shown = signals_before_exec(SUCCESSOR_SPAWNED);
	posix_spawnattr_t copy;

	if (attributes && process.options.dump_signal) {
		copy = *attributes;
		shield(&copy, &shown);
		attributes = &copy;
	}

	int error = next(child, path, actions, attributes, argv, envp);

	signals_after_exec(&shown);
	return error;
}

#define SPAWN_HOOK(name, makes_descriptor)                                                                  \
	static int hook_##name(int *child, const char *path, const posix_spawn_file_actions_t *actions,     \
			       const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) \
	{                                                                                                   \
		int error = spawn(NEXT_NAMED(#name), child, path, actions, attributes, argv, envp);         \
		if ((makes_descriptor) && !error && child)                                                  \
			PROFILERS_CALL(descriptor_opened, *child, ARCH_CALLER());                           \
		return error;                                                                               \
	}                                                                                                   \
	HOOK_WITH(core, name, hook_##name)

SPAWN_HOOK(posix_spawn, false);
SPAWN_HOOK(posix_spawnp, false);
SPAWN_HOOK(pidfd_spawn, true);
SPAWN_HOOK(pidfd_spawnp, true);

static int hook_system(const char *command)
{
	return AS_HOST(SUCCESSOR_AWAITED, NEXT(system)(command));
}
HOOK(core, system);

/* It runs the commands that the words substitute. */
static int hook_wordexp(const char *words, wordexp_t *expanded, int flags)
{
	return AS_HOST(SUCCESSOR_AWAITED, NEXT(wordexp)(words, expanded, flags));
}
HOOK(core, wordexp);

static FILE *hook_popen(const char *command, const char *mode)
{
	FILE *stream = AS_HOST(SUCCESSOR_SPAWNED, NEXT(popen)(command, mode));

	if (stream)
		PROFILERS_CALL(descriptor_opened, fileno(stream), ARCH_CALLER());
	return stream;
}
HOOK(core, popen);
HOOK_ALIAS(core, _IO_popen, popen);
