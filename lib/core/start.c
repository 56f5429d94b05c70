/* start.c - brings the library up, in a new program and in the child of a fork. */
#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/core/exit.h"
#include "lib/core/log.h"
#include "lib/core/mpi.h"
#include "lib/core/objects.h"
#include "lib/core/private.h"
#include "lib/core/process.h"
#include "lib/core/real.h"
#include "lib/core/snapshots.h"
#include "lib/core/threads.h"
#include "lib/dump/dump.h"
#include "lib/profilers/fd.h"
#include "lib/profilers/heap_hooks.h"
#include "lib/profilers/throws.h"
#include "lib/signals/signals.h"

#include <errno.h>

/* Nothing is locked across a fork, where waiting for one of our locks could deadlock with libc's own. The
 * child frees the locks instead; what they guard is usable at whatever point it was copied. */
static void after_fork(void)
{
	bool keep = process.options.keep_on_fork;
	int saved_errno = errno;

	lock_forget_all();
	process_after_fork();
	if (process.profiled) {
		dump_after_fork();
		exit_after_fork();
		signals_after_fork();
		snapshots_after_fork();
		if (!keep)
			profilers_reset(true);
		threads_after_fork(keep);
	}
	errno = saved_errno;
}

static void start_profiling(char **argv)
{
	objects_start();
	sites_start();
	private_load();
	recorder_set_paused(process.options.paused);
	profilers_start();
	signals_start();
	snapshots_start();
	process.profiled = true;
	threads_start(argv);
	profilers_activate();
	log_debug("profiling%s", process.has_main_name ? ", under the main name" : "");
}

/* The library is linked with -z initfirst, so this runs before every other constructor and sees their work.
 * That includes libc's, which has yet to set `environ`; an allocator may read it in our first dlmopen(). */
__attribute__((constructor)) static void start(int argc, char **argv, char **envp)
{
	int saved_errno = errno;
	bool is_first = !environ;

	(void)argc;
	if (is_first)
		environ = envp;
	real_resolve();
	fd_hooks_start();
	heap_new_start();

	bool profiled = process_start(argv);

	throws_hooks_start(profiled && process.options.throws);
	if (process.in_run) {
		pthread_atfork(NULL, NULL, after_fork);
		exit_start(is_first);
	}
	if (profiled)
		start_profiling(argv);
	else if (process.in_run)
		signals_start_passive();
	mpi_start();
	heap_malloc_start();
	errno = saved_errno;
}

/* This is for programs whose own free() keeps the loader's calls from our hook. */
EXPORT int dlclose(void *handle)
{
	int rc = REAL(dlclose)(handle);

	if (process.profiled)
		sites_check_objects();
	return rc;
}
