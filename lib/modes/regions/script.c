#include "lib/ipp-script.h"

#include "lib/base/clock.h"
#include "lib/dump/format.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/labels.h"
#include "lib/record/threads.h"
#include "lib/unwind/named_sites.h"

/* Of a deeper stack, this many frames are kept at either end. */
enum { KEPT_FRAMES = 128 };

struct line_record {
	_Atomic uint64_t hits, ticks;
};

struct script_recorder {
	struct recorder recorder;
	_Atomic uint32_t running; /* the record that time goes to, or 0 */
	_Atomic uint64_t since;
};

static struct counter counter = { .name = "SCRIPT_TIME", .unit = "nanoseconds", .period = 1 };
static struct pool records;
static _Atomic bool is_used;

static struct line_record *record_of(uint32_t id)
{
	return pool_item(&records, id, sizeof(struct line_record));
}

static void add(_Atomic uint64_t *sum, uint64_t amount)
{
	store_relaxed(sum, load_relaxed(sum) + amount);
}

static void charge(struct script_recorder *script, uint64_t until)
{
	uint32_t running = load_relaxed(&script->running);

	if (running && !recorder_is_paused())
		add(&record_of(running)->ticks, clock_between(load_relaxed(&script->since), until));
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
	struct thread *thread = profilers[PROFILER_SCRIPT] ? threads_self : NULL;
	struct script_recorder *script =
		thread ? (struct script_recorder *)thread->recorders[PROFILER_SCRIPT] : NULL;
	uint32_t record = 0;

	/* The stack is followed during a pause too, which may end in the middle of a line. */
	if (!script || !recorder_enter(&script->recorder, PROFILER_SCRIPT, EVENT_RELEASE))
		return;
	if (!(flags & SCRIPT_UNKNOWN))
		charge(script, stopped);
	if (depth) {
		if (unlikely(!load_relaxed(&is_used)))
			is_used = true;
		record = recorder_record(&script->recorder, path_of(&script->recorder, frames, depth),
					 &records, sizeof(struct line_record));
		if (!record)
			profilers_lose(PROFILER_SCRIPT, LOSS_NO_MEMORY, 1);
		else if ((flags & SCRIPT_HIT) && !recorder_is_paused())
			add(&record_of(record)->hits, 1);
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

static uint64_t now(void)
{
	return clock_ticks();
}

static void warn(const char *format, const char *argument)
{
	log_warning(format, argument);
}

const struct ipp_script_interface script_interface = {
	.version = SCRIPT_INTERFACE_VERSION,
	.frame = frame,
	.frame_at = frame_at,
	.now = now,
	.move = move,
	.warn = warn,
};

static bool start(void)
{
	if (process.options.regions)
		clock_start();
	return process.options.regions;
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

static void read_record(uint32_t id, struct value *values)
{
	uint64_t ns = clock_span_ns(record_of(id)->ticks);

	values[0] = (struct value){ record_of(id)->hits, ns, ns };
}

static void clear_record(uint32_t id)
{
	record_of(id)->hits = record_of(id)->ticks = 0;
}

static void write_facts(void)
{
	if (!profilers[PROFILER_SCRIPT]->counter_count)
		return;
	format_plain_fact(
		"warning",
		"a script's lines were timed, which slows it down: SCRIPT_TIME leaves out most of that, but "
		"overstates lines of less than a microsecond, and other counters leave out none");
}

static void settle(bool wholly);

#define SCRIPT_PROFILER(count)                                                            \
	{                                                                                 \
		.counters = &counter, .counter_count = (count),                           \
		.recorder_bytes = sizeof(struct script_recorder), .start = start,         \
		.thread_begin = thread_begin, .thread_end = thread_end, .settle = settle, \
		.read = read_record, .clear = clear_record, .write_facts = write_facts    \
	}

/* Most programs with regions have no script, and their dumps are spared an empty counter. */
const struct profiler script_profiler = SCRIPT_PROFILER(0);
static const struct profiler with_counter = SCRIPT_PROFILER(1);

static void settle(bool wholly)
{
	uint64_t ticks = clock_ticks();

	if (!is_used)
		return;
	profilers[PROFILER_SCRIPT] = &with_counter;
	if (wholly)
		clock_calibrate();
	FOR_EACH_THREAD(thread)
		charge((struct script_recorder *)thread->recorders[PROFILER_SCRIPT], ticks);
}
