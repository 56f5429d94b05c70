/* stopwatch.c - linked into a copy of the library for the benchmark, around the entries of the time axis and
 * of the checkpoints. They cost too little for a comparison of runs. After each dump, the file "stopwatch"
 * has the ticks of the CPU's counter in each of the two, and since the start. */
#include "lib/base/sys.h"
#include "lib/base/text.h"
#include "lib/dump/dump.h"
#include "lib/record/profiler.h"

enum { OF_AXIS, OF_CHECKPOINTS };
enum { TIMED_CALL = 61 };

static _Atomic uint64_t spent[2];
static uint64_t first_tick;
static THREAD_LOCAL unsigned depth;

struct lap {
	unsigned part;
	uint64_t tick;
};

static void end_lap(const struct lap *lap)
{
	if (!--depth)
		spent[lap->part] += arch_ticks() - lap->tick;
}

#define WRAP(part, type, name, parameters, arguments)                                            \
	type __real_##name parameters;                                                           \
	type __wrap_##name parameters;                                                           \
	type __wrap_##name parameters                                                            \
	{                                                                                        \
		__attribute__((cleanup(end_lap))) const struct lap lap = { part, arch_ticks() }; \
		depth++;                                                                         \
		return __real_##name arguments;                                                  \
	}

// NOLINTBEGIN(clang-analyzer-deadcode.DeadStores)
WRAP(OF_AXIS, void, axis_note, (const struct profiler *profiler, uint32_t record, uint64_t age_ns),
     (profiler, record, age_ns))
WRAP(OF_AXIS, void, axis_scan, (const struct profiler *profiler, uint64_t age_ns), (profiler, age_ns))
WRAP(OF_AXIS, void, times_flush, (void), ())
WRAP(OF_AXIS, void, times_end, (void), ())
WRAP(OF_CHECKPOINTS, bool, growth_watch, (uint64_t age_ns, bool may_dump), (age_ns, may_dump))
WRAP(OF_CHECKPOINTS, void, checkpoints_poll, (void), ())
// NOLINTEND(clang-analyzer-deadcode.DeadStores)

/* This is too quick to be timed at each call. An empty lap tells what the timing itself takes. */
bool __real_times_add(const struct profiler *profiler, uint32_t record, const struct value *values);
bool __wrap_times_add(const struct profiler *profiler, uint32_t record, const struct value *values);

bool __wrap_times_add(const struct profiler *profiler, uint32_t record, const struct value *values)
{
	static unsigned calls;

	if (depth || ++calls % TIMED_CALL)
		return __real_times_add(profiler, record, values);

	uint64_t first = arch_ticks_in_order(), second = arch_ticks_in_order();
	bool is_full = __real_times_add(profiler, record, values);

	spent[OF_AXIS] += TIMED_CALL * ((arch_ticks_in_order() - second) - (second - first));
	return is_full;
}

__attribute__((constructor)) static void begin(void)
{
	first_tick = arch_ticks();
}

int __real_dump_write(struct dump_request *request);
int __wrap_dump_write(struct dump_request *request);

int __wrap_dump_write(struct dump_request *request)
{
	int rc = __real_dump_write(request), fd = sys_open("stopwatch", O_WRONLY | O_CREAT | O_TRUNC);
	char line[80];
	struct text text = TEXT_IN(line);

	text_format(&text, "%lu %lu %lu\n", spent[OF_AXIS], spent[OF_CHECKPOINTS], arch_ticks() - first_tick);
	sys_write_all(fd, line, text.length);
	SYS(close, fd);
	return rc;
}
