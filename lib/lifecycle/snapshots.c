#include "lib/lifecycle/snapshots.h"

#include "lib/base/sys.h"
#include "lib/dump/dump.h"
#include "lib/options/run.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/helper_thread.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/prctl.h>

#define FLAG_POLL_NS (250 * NS_PER_MS)
#define IDLE_NS (3600 * NS_PER_SECOND)

enum { WAKE_FOR_SNAPSHOT = 1, WAKE_TO_STOP = 2 };

static _Atomic uint32_t wakes;
static _Atomic bool is_running;
static pthread_t thread;

static void wake(uint32_t reason)
{
	wakes |= reason;
	SYS(futex, &wakes, FUTEX_WAKE_PRIVATE, 1);
}

void snapshots_request(void)
{
	wake(WAKE_FOR_SNAPSHOT);
}

static bool take_flag(void)
{
	static char path[PATH_MAX];
	struct text text = TEXT_IN(path);

	run_add_path(&process.options.run, process.options.flag_file, &text);
	return sys_unlink(path) == 0;
}

/* The signal is open only here, where it interrupts nothing of the host's. */
static uint32_t wait_ns(uint64_t ns)
{
	struct timespec timeout = sys_timespec(ns);
	int sig = (int)process.options.dump_signal;

	sys_restore_signals(~(SERVANT_SETUID_SIGNAL | (sig ? SIGNAL_BIT(sig) : 0)));
	SYS(futex, &wakes, FUTEX_WAIT_PRIVATE, 0, &timeout);
	return atomic_exchange(&wakes, 0);
}

static void *serve(void *unused)
{
	const struct options *options = &process.options;
	uint64_t every = options->dump_every_ns, due = every ? process_age_ns() + every : UINT64_MAX;

	SYS(prctl, PR_SET_NAME, "ipp-snapshots");
	for (;;) {
		uint64_t now = process_age_ns(), longest = options->flag_file ? FLAG_POLL_NS : IDLE_NS;
		uint64_t left = due > now ? due - now : 0;
		uint32_t reasons = wait_ns(left < longest ? left : longest);
		bool is_due = process_age_ns() >= due;

		if (reasons & WAKE_TO_STOP)
			return unused;
		bool is_flagged = options->flag_file && take_flag();

		if (is_flagged || reasons || is_due)
			dump_write(&(struct dump_request){
				.kind = DUMP_SNAPSHOT, .takes_last_name = is_flagged && options->as_igprof });

		/* However slow a dump is, the host gets a whole interval before the next. */
		if (is_due)
			due = process_age_ns() + every;
	}
}

void snapshots_start(void)
{
	const struct options *options = &process.options;

	if (!options->flag_file && !options->dump_every_ns && !options->dump_signal)
		return;
	is_running = servant_start(&thread, serve);
	if (!is_running)
		log_warning("there are no snapshots: their thread could not be started");
}

void snapshots_stop(void)
{
	if (atomic_exchange(&is_running, false)) {
		wake(WAKE_TO_STOP);
		pthread_join(thread, NULL);
	}
}

void snapshots_after_fork(void)
{
	is_running = false;
	wakes = 0;
}
