/* script.c - times the lines of a script, which an interpreter's module reports through ipp-script.h. */
#include "lib/base/clock.h"
#include "lib/dump/format.h"
#include "lib/ipp-script.h"
#include "lib/lifecycle/control.h"
#include "lib/process/log.h"
#include "lib/record/labels.h"
#include "lib/record/threads.h"
#include "lib/unwind/named_sites.h"

/* Of a very deep stack, this many frames are kept at either end, with a gap between. */
enum { KEPT_FRAMES = 128 };

struct script_recorder {
	struct recorder recorder;
	_Atomic uint32_t running; /* the record that time goes to, or 0 */
	_Atomic uint64_t since;
};

static struct counter counter = { .name = "SCRIPT_TIME", .unit = "nanoseconds", .period = 1 };
static struct pool records;
static _Atomic bool is_used;

static struct tally *record_of(uint32_t id)
{
	return pool_item(&records, id, sizeof(struct tally));
}

/* Only one thread writes a record at a time, so this needs no atomic addition. */
static void add(_Atomic uint64_t *sum, uint64_t amount)
{
	store_relaxed(sum, load_relaxed(sum) + amount);
}

static void charge(struct script_recorder *script, uint64_t until)
{
	uint32_t running = load_relaxed(&script->running);

	if (running && !recorder_is_paused())
		add(&record_of(running)->amount, clock_between(load_relaxed(&script->since), until));
	store_relaxed(&script->since, until);
}

static struct path *path_of(struct recorder *recorder, const uint32_t *frames, size_t depth)
{
	struct tree *tree = &recorder->walk.tree;
	struct path *path = tree_root(tree, load_relaxed(&recorder->thread->labels));

	for (size_t i = 0; i < depth; i++) {
		if (i == KEPT_FRAMES && depth - i > KEPT_FRAMES + 1) {
			path = tree_child(tree, path, MARKER_GAP);
			i = depth - KEPT_FRAMES;
		}
		path = frames[i] ? tree_child(tree, path, frames[i]) : NULL;
	}
	return path;
}

static void move(uint64_t stopped, const uint32_t *frames, size_t depth, unsigned flags)
{
	struct thread *thread = script_profiler.is_on ? threads_self : NULL;
	struct script_recorder *script =
		thread ? (struct script_recorder *)threads_recorder(thread, &script_profiler) : NULL;
	uint32_t record = 0;

	/* EVENT_RELEASE follows the stack during a pause too, since the pause may end in the middle of a
	 * line. */
	if (!script || !recorder_enter(&script->recorder, EVENT_RELEASE))
		return;
	if (!(flags & SCRIPT_UNKNOWN))
		charge(script, stopped);
	if (depth) {
		if (unlikely(!load_relaxed(&is_used)))
			is_used = true;
		record = recorder_record(&script->recorder, path_of(&script->recorder, frames, depth));
		if (!record)
			profiler_lose(&script_profiler, LOSS_NO_MEMORY, 1);
		else if ((flags & SCRIPT_HIT) && !recorder_is_paused())
			add(&record_of(record)->count, 1);
	}
	store_relaxed(&script->running, record);
	store_relaxed(&script->since, clock_ticks());
	recorder_leave(&script->recorder);
}

static uint32_t frame(const char *function, const char *file, unsigned line)
{
	return named_site(
		&(struct named_frame){ .kind = NAMED_SCRIPT, .name = function, .file = file, .line = line });
}

static uint32_t frame_at(uint32_t site, unsigned line)
{
	const struct named_frame *named = site ? named_get(site) : NULL;

	return named ? frame(named->name, named->file, line) : 0;
}

static void warn(const char *format, const char *argument)
{
	log_warning(format, argument);
}

static const struct ipp_script_interface interface = {
	.version = SCRIPT_INTERFACE_VERSION,
	.frame = frame,
	.frame_at = frame_at,
	.now = clock_ticks,
	.move = move,
	.warn = warn,
};

static void prepare(void)
{
	control_interface.script = &interface;
}

/* After a fork, `running` is a record in a tree that the child may no longer have. */
static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	(void)origin;
	((struct script_recorder *)recorder)->running = 0;
}

static void thread_end(struct recorder *recorder)
{
	((struct script_recorder *)recorder)->running = 0;
}

/* A record counts hits, and its amount is in clock ticks. */
static void read_record(const void *record, struct value *values)
{
	const struct tally *tally = record;
	uint64_t ns = clock_span_ns(tally->amount);

	values[0] = (struct value){ tally->count, ns, ns };
}

static void write_facts(void)
{
	if (!script_profiler.counter_count)
		return;
	format_plain_fact(
		"warning",
		"a script's lines were timed, which slows it down: SCRIPT_TIME leaves out most of that, but "
		"overstates lines of less than a microsecond, and other counters leave out none");
}

static void settle(bool wholly)
{
	uint64_t ticks = clock_ticks();

	if (!is_used)
		return;
	script_profiler.counter_count = 1;
	if (wholly)
		clock_calibrate();
	FOR_EACH_THREAD(thread)
		charge((struct script_recorder *)threads_recorder(thread, &script_profiler), ticks);
}

/* counter_count is 0 until settle() finds that a script has run. Most programs with regions have no script,
 * and their dumps are spared an empty counter. */
struct profiler script_profiler = {
	.counters = &counter,
	.records = &records,
	.record_bytes = sizeof(struct tally),
	.recorder_bytes = sizeof(struct script_recorder),
	.prepare = prepare,
	.uses_clock = true,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.read = read_record,
	.write_facts = write_facts,
};
