/* snapshots.c - the helper thread behind -D, --dump-signal and --dump-every; without these options there is
 * none. A timer's signal could not do this work, since it would cut the host's sleeps short. */
#include "lib/base/sys.h"
#include "lib/dump/dump.h"
#include "lib/lifecycle/lifecycle.h"
#include "lib/options/run.h"
#include "lib/process/process.h"
#include "lib/record/helper_thread.h"

#include <limits.h>

#define FLAG_POLL_NS (250 * NS_PER_MS)
#define IDLE_NS (3600 * NS_PER_SECOND)

static uint64_t due_ns, poll_ns; /* for --dump-every and -D, as ages of the process */

static bool take_flag(void)
{
	static char path[PATH_MAX];
	struct text text = TEXT_IN(path);

	poll_ns = process_age_ns() + FLAG_POLL_NS;
	run_add_path(&process.options.run, process.options.flag_file, &text);
	return sys_unlink(path) == 0;
}

static uint64_t time_to_wait(void)
{
	uint64_t now = process_age_ns(), next = process.options.flag_file ? poll_ns : now + IDLE_NS;

	next = due_ns < next ? due_ns : next;
	return next > now ? next - now : 0;
}

static void begin_interval(void)
{
	poll_ns = process_age_ns() + FLAG_POLL_NS;
	due_ns =
		process.options.dump_every_ns ? process_age_ns() + process.options.dump_every_ns : UINT64_MAX;
}

static uint64_t write_if_due(bool is_signalled)
{
	bool is_due = process_age_ns() >= due_ns, is_flagged = process.options.flag_file && take_flag();

	if (is_signalled || is_flagged || is_due)
		dump_write(&(struct dump_request){
			.kind = DUMP_SNAPSHOT, .takes_last_name = is_flagged && process.options.as_igprof });
	/* However slow a dump is, the host gets a whole interval before the next. */
	if (is_due)
		begin_interval();
	return time_to_wait();
}

static struct helper_thread thread = {
	.name = "ipp-snapshots",
	.warning = "there are no snapshots: their thread %s",
	.begin = time_to_wait,
	.work = write_if_due,
};

void snapshots_start(void)
{
	const struct options *options = &process.options;

	begin_interval();
	thread.signal = (int)options->dump_signal;
	if (options->snapshots)
		helper_thread_add(&thread);
}

void snapshots_after_fork(void)
{
	begin_interval();
}
