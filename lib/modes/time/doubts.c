/* doubts.c - counts the time of late samples, and reads how much a hypervisor has taken. */
#include "lib/modes/time/doubts.h"

#include "lib/base/sys.h"
#include "lib/dump/format.h"
#include "lib/options/values.h"
#include "lib/process/process.h"

#include <string.h>

#define LUMP_NS (100 * NS_PER_MS)

enum { LEAST_LUMP_TICKS = 4, LEAST_LUMPS_PERCENT = 20, LEAST_THEFT_PERCENT = 10, LEAST_STOLEN_TICKS = 10 };

/* Of all CPUs, in the ticks of /proc/stat. */
struct machine_times {
	uint64_t busy, stolen;
};

static _Atomic uint64_t lump_ticks;
static struct machine_times at_start;

/* The first line has user, nice, system, idle, iowait, irq, softirq and steal. */
static struct machine_times read_machine_times(void)
{
	enum { IDLE = 3, IO_WAIT, STEAL = 7 };
	struct machine_times times = { 0 };
	char line[256];
	const char *at = line + strlen("cpu");

	if (sys_read_file("/proc/stat", line, sizeof(line)) < (long)strlen("cpu"))
		return times;
	for (unsigned field = 0; field <= STEAL; field++) {
		uint64_t ticks = 0;

		at += strspn(at, " ");
		values_take_digits(&at, 10, &ticks);
		times.busy += field == IDLE || field == IO_WAIT || field == STEAL ? 0 : ticks;
		times.stolen = ticks;
	}
	return times;
}

void doubts_start(void)
{
	if (process.options.wall)
		at_start = read_machine_times();
}

void doubts_reset(void)
{
	lump_ticks = 0;
}

void doubts_note_sample(uint64_t ticks, uint64_t period_ns, int64_t kernel_ns)
{
	if (ticks >= LEAST_LUMP_TICKS && (int64_t)(ticks * period_ns - LUMP_NS) > kernel_ns)
		lump_ticks += ticks;
}

static void warn(const char *counter, const char *sentence)
{
	format_fact("warning");
	format_plain(counter);
	format_plain(sentence);
	format_end_fact();
}

void doubts_explain_lumps(const char *counter, uint64_t ticks)
{
	if (lump_ticks && 100 * lump_ticks >= LEAST_LUMPS_PERCENT * ticks)
		warn(counter,
		     " has a fifth or more of its time in samples that came over 0.1 s late, as on an "
		     "overloaded core, so its stacks are less sure than their counts suggest");
}

/* A hypervisor can take time only from a CPU that wants to run, so each running thread loses about the same
 * share. */
void doubts_explain_theft(const char *counter, uint64_t cpu_ticks, uint64_t wall_ticks)
{
	struct machine_times now = read_machine_times();
	uint64_t busy = now.busy - at_start.busy, stolen = now.stolen - at_start.stolen;

	if (at_start.busy && now.busy > at_start.busy && now.stolen >= at_start.stolen + LEAST_STOLEN_TICKS &&
	    cpu_ticks &&
	    (unsigned __int128)100 * cpu_ticks * stolen >=
		    (unsigned __int128)LEAST_THEFT_PERCENT * wall_ticks * busy)
		warn(counter, " has about a tenth or more of time that a hypervisor took from this machine; "
			      "it shows as "
			      "waiting, or as [unsampled]");
}
