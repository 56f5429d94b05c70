/* dump.c - the steps of a dump: freeze the recorders, choose a name, write, and print the closing line. */
#include "lib/dump/dump.h"

#include "lib/base/sys.h"
#include "lib/dump/binary_facts.h"
#include "lib/dump/contents.h"
#include "lib/dump/dump_names.h"
#include "lib/dump/notice.h"
#include "lib/dump/output.h"
#include "lib/options/values.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/dump_lock.h"
#include "lib/record/recorder.h"

#include <string.h>

static bool finished;
static _Atomic unsigned execs; /* that have had their dump, and have not failed */
static struct destination before_exec;
static bool checkpoint_is_empty;

void dump_notice(void)
{
	dump_lock_run_with_files(notice_print, NULL);
}

static bool has_data_or_losses(void)
{
	FOR_EACH_PROFILER(profiler) {
		if (profiler->losses[LOSS_NO_MEMORY] || profiler->losses[LOSS_INTERRUPTED] ||
		    profiler_has_data(profiler))
			return true;
	}
	return false;
}

/* A program leaves a dump even if that is empty. A forked child, or a program that only leads up to an exec,
 * leaves one only if it has recorded something. */
static bool is_wanted(const struct dump_request *request)
{
	bool may_be_skipped = request->kind == DUMP_EXEC ? !request->keeps_main_name && !request->ends_run
							 : request->kind != DUMP_SNAPSHOT && process.forked;

	return !may_be_skipped || has_data_or_losses();
}

/* Returns false if there is nothing to do. Otherwise it sets request->error. */
static bool name_and_write(struct dump_request *request, struct destination *destination)
{
	request->error = dump_names_choose(request, destination);
	if (!request->error && request->kind == DUMP_PROVISIONAL && destination->kind != OUTPUT_FILE)
		return false; /* a later dump could not replace it */
	if (!request->error) {
		contents_prepare(request, destination->snapshot);
		request->error = output_write(destination, contents_write);
	}
	return true;
}

static void write_frozen(struct dump_request *request)
{
	static struct destination destination;
	const char *side_file = NULL;

	if (!is_wanted(request)) {
		if (request->kind != DUMP_EXEC)
			PROFILERS_CALL(dump_skipped);
		dump_names_remove_checkpoint();
		return;
	}
	if (!name_and_write(request, &destination))
		return;
	if (request->error == OUTPUT_HAS_RIVAL) {
		log_error("%s: another run has just written its profile there, so this one gets a name with "
			  "its pid; put %%h and %%p into -o",
			  destination.path);
		process.has_main_name = request->keeps_main_name = false;
		name_and_write(request, &destination);
	}
	if (request->error) {
		log_error("%s: cannot write the profile: %s", destination.path,
			  sys_error_text(request->error));
		if (checkpoint_is_empty && request->kind == DUMP_LAST)
			dump_names_remove_checkpoint(); /* it would only say that the process has not ended */
		return;
	}
	log_debug("wrote %s", destination.path);
	FOR_EACH_PROFILER(profiler) {
		if (profiler->after_dump)
			side_file = profiler->after_dump(request, &destination) ?: side_file;
	}
	request->written = true;
	/* Reports know a dump for an earlier run's by a numbered snapshot beside it, too. */
	if (request->kind != DUMP_SNAPSHOT || (checkpoint_is_empty && !request->destination))
		dump_names_remove_checkpoint();
	if (request->kind == DUMP_SNAPSHOT || request->kind == DUMP_EXEC)
		process.has_written = true;
	if (request->kind == DUMP_EXEC)
		before_exec = destination;
	if (request->kind == DUMP_LAST)
		notice_own_dump(&destination, side_file);
}

static void write_locked(void *argument)
{
	struct dump_request *request = argument;

	execs += request->kind == DUMP_EXEC;
	if (finished)
		return;
	PROFILERS_CALL(before_dump, request);
	recorder_freeze();
	PROFILERS_CALL(settle, true);
	write_frozen(request);
	finished = request->kind == DUMP_LAST;
	if (finished && !request->error)
		notice_print(NULL);
	recorder_thaw();
}

bool dump_shows_threads(const struct dump_request *request)
{
	return request->kind == DUMP_SNAPSHOT ||
	       ((request->kind == DUMP_LAST || request->kind == DUMP_PROVISIONAL) &&
		strcmp(request->end, "exit") != 0);
}

int dump_write(struct dump_request *request)
{
	if (process_in_vfork_child())
		return 0;
	if (dump_shows_threads(request))
		PROFILERS_CALL(thread_stops, NULL);
	dump_lock_run_with_files(write_locked, request);
	PROFILERS_CALL(thread_resumes);
	return request->error;
}

/* The time that a thread has spent in the run queue, which is the second number in its schedstat. */
static uint64_t queued_ns(const char *path)
{
	char line[80];
	const char *field = sys_read_file(path, line, sizeof(line)) > 0 ? strchr(line, ' ') : NULL;
	uint64_t ns = 0;

	if (field++)
		values_take_digits(&field, 10, &ns);
	return ns;
}

/* A clock that stops while the calling thread is in the run queue. */
static uint64_t unqueued_ns(void)
{
	const uint64_t queued = queued_ns("/proc/thread-self/schedstat");

	return sys_clock_ns(CLOCK_MONOTONIC) - queued;
}

/* A process that gets a third of a core is delayed by three times the work. Its first thread tells. */
static uint64_t delay_for(uint64_t work_ns)
{
	enum { MOST_SHARERS = 4 };
	const uint64_t age_ns = process_age_ns(),
		       waited_ns = smaller(queued_ns("/proc/self/schedstat"), age_ns - age_ns / MOST_SHARERS);

	return (uint64_t)((unsigned __int128)work_ns * age_ns / larger(age_ns - waited_ns, 1));
}

struct checkpoint {
	struct dump_request request;
	uint64_t cost_ns;
};

/* An exec would end the writer, and leave its temporary file. */
static void write_checkpoint(void *argument)
{
	static struct destination destination;
	struct checkpoint *checkpoint = argument;
	struct dump_request *request = &checkpoint->request;

	request->error = finished ? DUMP_HAS_NO_CHECKPOINT : execs ? -EBUSY : 0;
	if (request->error || !is_wanted(request) ||
	    (request->error = dump_names_choose(request, &destination)) < 0)
		return;
	PROFILERS_CALL(before_dump, request);

	/* Waiting for a thread that has no CPU is no cost of the checkpoint's. Waiting for one that the host
	 * has stopped inside a hook, as a garbage collector does, would recur each time. */
	const uint64_t asked_ns = sys_clock_ns(CLOCK_MONOTONIC),
		       stalled_ns = recorder_freeze() ? 0 : sys_clock_ns(CLOCK_MONOTONIC) - asked_ns,
		       began_ns = unqueued_ns();

	FOR_EACH_PROFILER(profiler) {
		if (profiler->settle && !profiler->is_sampler)
			profiler->settle(true);
	}
	contents_prepare(request, 0);
	request->error = output_write(&destination, contents_write);
	recorder_thaw();
	if (!request->error) {
		dump_names_keep_checkpoint(&destination);
		checkpoint_is_empty = false;
	}
	checkpoint->cost_ns = delay_for(at_least_zero((int64_t)(unqueued_ns() - began_ns))) + stalled_ns;
}

int dump_checkpoint(uint64_t *cost_ns)
{
	struct checkpoint checkpoint = { .request = { DUMP_CHECKPOINT, .end = "checkpoint" } };
	bool has_run = dump_lock_try_with_files(write_checkpoint, &checkpoint);

	*cost_ns = checkpoint.cost_ns;
	return has_run ? checkpoint.request.error : -EBUSY;
}

/* There is none after an earlier program of this process has left a dump, which reports would pass over for
 * it. If it fails, the next checkpoint says why. */
static void write_empty_checkpoint(void *unused)
{
	static struct destination destination;
	const struct dump_request request = { DUMP_CHECKPOINT, .end = "checkpoint" };

	(void)unused;
	if (process.has_written || dump_names_choose(&request, &destination) < 0)
		return;
	contents_prepare(&request, 0);
	checkpoint_is_empty = output_write(&destination, contents_write_empty) == 0;
	if (checkpoint_is_empty)
		dump_names_keep_checkpoint(&destination);
}

bool dump_supersede_earlier_run(void)
{
	return dump_names_has_earlier_run() && dump_lock_try_with_files(write_empty_checkpoint, NULL);
}

static void remove_exec_dump(void *unused)
{
	(void)unused;
	if (before_exec.kind == OUTPUT_FILE && !before_exec.is_main) {
		sys_unlink(before_exec.path);
		PROFILERS_CALL(dump_removed, &before_exec);
	}
}

void dump_after_failed_exec(struct dump_request *request)
{
	if (request->written)
		dump_lock_run(remove_exec_dump, NULL);
	execs--;
}

void dump_after_fork(void)
{
	finished = false;
	execs = 0;
	dump_lock_after_fork();
	recorder_thaw();
	dump_names_after_fork();
	binary_facts_after_fork();
}
