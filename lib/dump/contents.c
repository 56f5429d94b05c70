/* contents.c - writes the facts about the process, and then every thread's call trees. */
#include "lib/dump/contents.h"

#include "lib/base/sys.h"
#include "lib/dump/binary_facts.h"
#include "lib/dump/format.h"
#include "lib/dump/generated_names.h"
#include "lib/dump/read_budget.h"
#include "lib/dump/sink.h"
#include "lib/dump/times.h"
#include "lib/options/run.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/labels.h"
#include "lib/record/threads.h"
#include "lib/unwind/named_sites.h"

#include <sys/resource.h>
#include <sys/utsname.h>

#define FORMAT_VERSION "1"

_Static_assert(LABELS_OWN_THREADS == 4096, "a warning has the number");

static struct {
	const char *end;
	unsigned exit_status, snapshot;
	uint64_t duration_ns, cpu_ns, ppid;
	struct rusage usage;
	struct utsname system;
} moment;

void contents_prepare(const struct dump_request *request, unsigned snapshot)
{
	moment.end = request->end ?: "snapshot";
	moment.exit_status = request->exit_status;
	moment.snapshot = snapshot;
	moment.duration_ns = process_age_ns();
	moment.cpu_ns = process_cpu_ns();
	read_budget_begin(moment.end, moment.cpu_ns);
	moment.ppid = (uint64_t)SYS(getppid);
	SYS(getrusage, RUSAGE_SELF, &moment.usage);
	SYS(uname, &moment.system);
	generated_names_read();
	if (request->kind != DUMP_SNAPSHOT && request->kind != DUMP_CHECKPOINT)
		PROFILERS_CALL(review);
	FOR_EACH_THREAD(thread) {
		if (thread->tid)
			labels_refresh(thread->labels);
	}
}

static void write_process(void)
{
	char run[17];
	struct text text = TEXT_IN(run);

	text_format(&text, RUN_ID_FORMAT, process.options.run.id);
	format_fact("process");
	format_text("run", run);
	format_text("host", moment.system.nodename);
	format_number("pid", (uint64_t)process.pid);
	format_number("ppid", moment.ppid);
	format_number("start-ns", process.start_ns);
	if (moment.snapshot)
		format_number("snapshot", moment.snapshot);
	format_number("duration-ns", moment.duration_ns);
	format_number("cpu-ns", moment.cpu_ns);
	format_number("user-ns", sys_timeval_ns(moment.usage.ru_utime));
	format_number("system-ns", sys_timeval_ns(moment.usage.ru_stime));
	format_number("max-rss", (uint64_t)moment.usage.ru_maxrss << 10);
	format_text("program", text_base_name(process.argv0));
	format_text("command", process.command);
	format_text("end", moment.end);
	if (moment.exit_status)
		format_number("exit-status", moment.exit_status);
	format_number("threads", threads_count);
	if (process.job.is_parallel)
		format_number("mpi-rank", process.job.rank);
	if (process.job.is_parallel && process.job.size)
		format_number("mpi-size", process.job.size);
	format_text("version", IPP_VERSION);
	format_end_fact();
}

static void write_counter(unsigned id, const struct counter *counter, bool has_axis)
{
	format_fact("counter");
	format_text("name", counter->name);
	format_text("unit", counter->unit);
	format_number("period", counter->period);
	format_text("combine", counter->is_max ? "max" : "sum");
	format_text("method", counter->is_sampled ? "sampled" : "exact");
	if (counter->interval)
		format_number("interval", counter->interval);
	if (counter->error)
		format_number("error", counter->error);
	if (has_axis && counter->timing != TIMING_NONE)
		format_number("timed", 1);
	format_end_counter_fact(id, counter->name);
}

/* Writes the warnings that were logged, and one for each option that changes the meaning of the numbers,
 * since whoever reads a report may not know the options. */
static void write_warnings(void)
{
	const struct options *options = &process.options;

	for (unsigned i = 0; log_kept_warning(i); i++)
		format_plain_fact("warning", log_kept_warning(i));
	if (options->ranks && process.job.is_parallel) {
		format_fact("warning");
		format_plain("the only ranks that were profiled are ");
		format_plain(options->ranks);
		format_end_fact();
	}
	if (threads_count > LABELS_OWN_THREADS)
		format_plain_fact("warning", "the threads after the first 4096 are added up by name, since "
					     "no more can be told apart");
	if (options->keep_on_fork && process.forked)
		format_plain_fact(
			"warning",
			"a forked child repeats its parent's profile up to the fork (-pk), so a sum of "
			"their dumps counts that part more than once");
}

static void write_losses(const struct profiler *profiler)
{
	static const char *const texts[LOSS_COUNT] = {
		[LOSS_NO_MEMORY] = "the profiler could not get memory",
		[LOSS_INTERRUPTED] = "a signal handler interrupted the profiler",
	};
	for (enum loss cause = 0; cause < LOSS_COUNT; cause++) {
		if (!profiler->losses[cause] || !profiler->counters)
			continue;
		format_fact("loss");
		format_text("counter", profiler->counters[0].name);
		format_number("count", profiler->losses[cause]);
		format_text("cause", texts[cause]);
		format_end_fact();
	}
}

/* A few reads fail in any run, as a sample may come while the interpreter is linking a frame. */
static void write_python_failures(void)
{
	uint64_t reads = 0, failures = 0;

	FOR_EACH_PROFILER(profiler) {
		FOR_EACH_THREAD(thread) {
			reads += threads_recorder(thread, profiler)->python.reads;
			failures += threads_recorder(thread, profiler)->python.failures;
		}
	}
	if (failures > 2 && failures * 100 > reads)
		format_plain_fact("warning",
				  "in over 1% of the stacks, Python's frames could not be read, and the "
				  "interpreter's stand in their place");
}

static void write_object(struct object_file *file)
{
	char build_id[2 * BUILD_ID_MAX + 1];
	struct text text = TEXT_IN(build_id);

	for (size_t i = 0; i < file->build_id_size; i++)
		text_format(&text, "%02x", file->build_id[i]);
	format_object_fact(file);
	if (text.length)
		format_text("build-id", build_id);
	if (file->size) {
		format_number("size", file->size);
		format_number("mtime-ns", file->mtime_ns);
	}
	format_number("vaddr", file->vaddr);
	binary_facts_put_checksum(file);
	format_end_fact();
}

static void write_region_path(uint32_t path)
{
	uint32_t sites[LABELS_REGION_DEPTH], depth = labels_region_sites(path, sites);

	format_text("region", "");
	while (depth--) {
		format_plain(named_get(sites[depth])->name);
		format_plain(depth ? "/" : "");
	}
}

static void write_labels(uint32_t id)
{
	static const char *const states[] = {
		[STATE_USER] = "user", [STATE_KERNEL] = "kernel", [STATE_WAITING] = "waiting"
	};
	const struct labels *labels = labels_get(id);

	format_fact("labels");
	if (labels->thread) {
		format_number("thread", labels->thread);
		format_number("tid", (uint64_t)labels->tid);
	}
	if (*labels->thread_name)
		format_text("thread-name", labels->thread_name);
	if (labels_region(id))
		write_region_path(labels_region(id));
	if (labels_state(id))
		format_text("state", states[labels_state(id)]);
	format_end_fact();
}

static bool has_values(const struct value *values, unsigned count)
{
	uint64_t any = 0;

	for (unsigned i = 0; i < count; i++)
		any |= values[i].count | values[i].value | values[i].peak;
	return any;
}

/* A node is written only if it or a node below it has values. `unwritten` is the depth of the first node on
 * the cursor's path that has not been written yet. */
static void write_tree(const struct tree *tree, const struct profiler *profiler, unsigned first_id)
{
	struct tree_cursor cursor = tree_cursor_start(tree);
	struct value values[PROFILER_MAX_COUNTERS];
	uint32_t unwritten = 0;

	for (const struct node *node; (node = tree_cursor_next(&cursor));) {
		uint32_t record = load_acquire(&node->record);

		if (unwritten > cursor.depth)
			unwritten = cursor.depth;
		if (!record || !cursor.depth)
			continue;
		profiler_read(profiler, record, values);
		if (!has_values(values, profiler->counter_count))
			continue;
		if (!unwritten)
			write_labels(tree_node(cursor.path[unwritten++])->site);
		for (; unwritten < cursor.depth; unwritten++)
			format_node(unwritten, tree_node(cursor.path[unwritten])->site, 0, NULL, 0);
		format_node(unwritten++, node->site, first_id, values, profiler->counter_count);
		if (times_add(profiler, record, values)) {
			times_flush();
			unwritten = 0;
		}
	}
}

/* Stores the id of each profiler's first counter. */
static void write_head(int fd, bool compress, unsigned *first_ids)
{
	unsigned next_id = 0;
	uint64_t tick_ns = 0;

	FOR_EACH_PROFILER(profiler)
		tick_ns = tick_ns ?: profiler->tick_ns;

	sink_begin(fd, compress, moment.cpu_ns);
	format_header(process.pid, process.argv0, tick_ns);
	format_plain_fact("format", FORMAT_VERSION);
	write_process();

	bool has_axis = times_begin(moment.duration_ns);

	FOR_EACH_PROFILER(profiler) {
		first_ids[profiler->index] = next_id;
		for (unsigned i = 0; i < profiler->counter_count; i++)
			write_counter(next_id++, &profiler->counters[i], has_axis);
	}
}

int contents_write_empty(int fd, bool compress)
{
	write_head(fd, compress, (unsigned[MODE_COUNT]){ 0 });
	format_plain_fact("warning", "the first checkpoint of a rerun is empty: it only keeps the earlier "
				     "run's profile from being taken for this one's");
	times_end();
	format_plain_fact("end", "");
	return sink_end();
}

int contents_write(int fd, bool compress)
{
	unsigned first_ids[MODE_COUNT] = { 0 };

	write_head(fd, compress, first_ids);
	write_warnings();
	write_python_failures();
	FOR_EACH_PROFILER(profiler) {
		write_losses(profiler);
		if (profiler->write_facts)
			profiler->write_facts();
	}
	for (struct object_file *file = objects_first_file(); file; file = file->next)
		write_object(file);
	format_named_frames();
	FOR_EACH_PROFILER(profiler) {
		FOR_EACH_THREAD(thread) {
			if (python.serial)
				format_python_frames(&threads_recorder(thread, profiler)->walk.tree);
		}
	}
	FOR_EACH_PROFILER(profiler) {
		FOR_EACH_THREAD(thread)
			write_tree(&threads_recorder(thread, profiler)->walk.tree, profiler,
				   first_ids[profiler->index]);
	}
	PROFILERS_CALL(write_empty_stacks);
	times_end();
	if (!(recorder_flags & RECORDER_FROZEN))
		format_plain_fact("warning",
				  "this dump took so long to write that other threads went on: its "
				  "stacks are not all from one moment");
	binary_facts_put_functions();
	format_plain_fact("end", "");
	return sink_end();
}
