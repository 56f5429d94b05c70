/* fork.c - gives the child of a fork a profile of its own. */
#include "lib/base/lock.h"
#include "lib/dump/dump.h"
#include "lib/lifecycle/checkpoints.h"
#include "lib/lifecycle/lifecycle.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/helper_thread.h"
#include "lib/record/threads.h"
#include "lib/signals/signals.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* The library takes no lock before a fork, since waiting for one there could deadlock with libc's own locks.
 * The child frees the locks instead. What they guard is usable at whatever point it was copied. */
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
		checkpoints_start();
		axis_reset(true);
		if (!keep)
			profilers_reset(true);
		threads_after_fork(keep);
		helper_threads_start();
	}
	errno = saved_errno;
}

void fork_start(void)
{
	pthread_atfork(NULL, NULL, after_fork);
}

/* Inside daemon(), the parent ends by an _exit() that passes no hook, so its dump is written beforehand. */
static int hook_daemon(int keep_folder, int keep_descriptors)
{
	exit_prepare("exit");
	return NEXT(daemon)(keep_folder, keep_descriptors);
}
HOOK(core, daemon);
