/* start.c - brings the library up in a new program, and hears of the objects that come and go later. */
#include "lib/base/lock.h"
#include "lib/dump/dump_names.h"
#include "lib/lifecycle/checkpoints.h"
#include "lib/lifecycle/lifecycle.h"
#include "lib/loader/deep_plugins.h"
#include "lib/loader/exports.h"
#include "lib/loader/namesakes.h"
#include "lib/loader/objects.h"
#include "lib/loader/private_library.h"
#include "lib/loader/redirect.h"
#include "lib/loader/versions.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/helper_thread.h"
#include "lib/record/threads.h"
#include "lib/signals/signals.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

static bool has_started, is_first_copy;

static void start_profiling(char **argv)
{
	static const struct signal_callbacks callbacks = { exit_by_signal, exit_prepare };

	objects_start();
	sites_start();
	dump_names_claim_main();
	private_library_load();
	recorder_set_paused(process.options.paused);
	profilers_start();
	signals_start(&callbacks);
	snapshots_start();
	mpi_abort_start();
	redirect_new_objects(SLOTS_AT_START);
	python_look_for_interpreter(SLOTS_AT_START);
	process.profiled = true;
	threads_start(argv);
	helper_threads_start();
	profilers_activate();
	helper_hooks_start();
	checkpoints_start();
	log_debug("profiling%s", process.has_main_name ? ", under the main name" : "");
}

static void start(char **argv, bool is_first)
{
	int saved_errno = errno;

	has_started = true;
	lookup_start();
	is_first_copy = exports_start();
	if (!is_first_copy)
		return;
	versions_rebind(SLOTS_AT_START);
	lock_start();
	next_resolve_all(namesakes_is_the_usual);

	bool profiled = process_start(argv);

	if (process.in_run) {
		fork_start();
		exit_start(is_first);
		exports_enable("core", NULL);
	}
	if (profiled)
		start_profiling(argv);
	else if (process.in_run)
		signals_start_passive();
	exports_withdraw_idle();
	errno = saved_errno;
}

/* The library is linked with -z initfirst, so this runs before every other constructor, and their work is
 * profiled. That includes libc's constructor, which has yet to set `environ`. It is set here, since an
 * allocator may read it during the library's dlmopen(). */
__attribute__((constructor)) static void construct(int argc, char **argv, char **envp)
{
	bool is_first = !environ;

	(void)argc;
	/* A sanitizer that is linked into the executable sets itself up in .preinit_array, and its
	 * interceptors crash before that. __gmon_start__() starts the library in such a program. */
	if (is_first && process_dynamic_value(DT_PREINIT_ARRAYSZ))
		return;
	if (is_first)
		environ = envp;
	if (!has_started)
		start(argv, is_first);
}

static void forget_earlier_occupant(struct slots_object *object, enum slots_occasion occasion)
{
	(void)occasion;
	sites_check_objects(&object->image);
}

/* glibc unloads some objects without passing the hook on dlclose(), such as iconv's modules, and another
 * thread may load an object before that hook has looked. A new object often gets the same addresses, and even
 * the same link map. So whatever was known there is dropped before its code runs. The caller holds the
 * loader's lock. */
static void notice_unloads(unsigned long long unloads)
{
	static unsigned long long loads_seen, unloads_seen;

	slots_visit_new(&loads_seen, SLOTS_IN_GMON_START,
			unloads != unloads_seen ? forget_earlier_occupant : NULL);
	unloads_seen = unloads;
}

/* The _init() of every object that was linked in the usual way calls __gmon_start__() if it exists, after
 * relocation and before the constructors. That is how profilers hear of a new object. A hook on dlopen()
 * could not run at that point.
 *
 * This function also starts the library where construct() comes too late or too early. Before glibc 2.34,
 * libpthread takes the one place that -z initfirst gives, so construct() runs after the constructors of the
 * program's libraries. In a program with a .preinit_array, construct() does nothing. In both cases the first
 * object that is initialised after libc starts the library here. */
EXPORT void __gmon_start__(void);
void __gmon_start__(void)
{
	extern char **__libc_stack_end; /* argc, and then argv */

	if (!has_started && environ) {
		start(__libc_stack_end + 1, true);
		return;
	}
	if (!is_first_copy)
		return;

	const unsigned long long unloads = slots_enter_gmon_start();

	versions_rebind(SLOTS_IN_GMON_START);
	if (process.profiled) {
		notice_unloads(unloads);
		/* These come first, so that --count stands in front of the hooks that they install. */
		deep_plugins_rebind(SLOTS_IN_GMON_START);
		redirect_new_objects(SLOTS_IN_GMON_START);
		python_look_for_interpreter(SLOTS_IN_GMON_START);
		PROFILERS_CALL(object_loaded);
	}
}

static int hook_dlclose(void *handle)
{
	deep_plugins_rebind(SLOTS_AFTERWARDS);

	bool holds_python = python_hold();

	if (holds_python)
		recorder_wait_for_python();

	int rc = NEXT(dlclose)(handle);

	if (holds_python)
		python_release();
	if (process.profiled)
		sites_check_objects(NULL);
	return rc;
}
HOOK(core, dlclose);
