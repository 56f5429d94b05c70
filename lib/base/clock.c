/* clock.c - chooses the clock, and measures its rate against CLOCK_MONOTONIC. */
#include "lib/base/clock.h"

#include "lib/base/sys.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

enum { RATE_BITS = 32, FIRST_CALIBRATION_NS = 200000, READINGS = 5 };

struct reading {
	uint64_t ticks, ns;
};

bool clock_is_counter;

static __typeof__(clock_gettime) *libc_clock;
static struct reading origin;
static _Atomic uint64_t ns_per_tick = UINT64_C(1) << RATE_BITS;

uint64_t clock_from_libc(void)
{
	struct timespec now;

	if (unlikely(!libc_clock))
		return sys_clock_ns(CLOCK_MONOTONIC);
	libc_clock(CLOCK_MONOTONIC, &now);
	return sys_ns(now);
}

/* The kernel takes a counter off this list if it changes speed or differs between CPUs. */
static bool kernel_trusts_counter(void)
{
	char list[256] = " ";

	return sys_read_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", list + 1,
			     sizeof(list) - 1) > 0 &&
	       strstr(list, " " ARCH_CLOCKSOURCE " ");
}

/* Reads the counter and CLOCK_MONOTONIC together. It keeps the quickest of a few attempts, since any one may
 * be interrupted. */
static struct reading read_both(void)
{
	struct reading best = { 0 };
	uint64_t best_gap = UINT64_MAX;

	for (int i = 0; i < READINGS; i++) {
		uint64_t before = clock_ticks(), ns = sys_clock_ns(CLOCK_MONOTONIC);
		uint64_t gap = clock_between(before, clock_ticks());

		if (gap < best_gap) {
			best_gap = gap;
			best = (struct reading){ before + gap / 2, ns };
		}
	}
	return best;
}

void clock_calibrate(void)
{
	if (!clock_is_counter)
		return;

	struct reading now = read_both();

	if (now.ticks > origin.ticks && now.ns > origin.ns)
		ns_per_tick = (uint64_t)(((unsigned __int128)(now.ns - origin.ns) << RATE_BITS) /
					 (now.ticks - origin.ticks));
}

void clock_keep_calibrated(uint64_t ticks)
{
	static _Atomic uint64_t calibrated;
	const uint64_t elapsed = clock_between(origin.ticks, ticks);

	if (unlikely(elapsed / 2 > load_relaxed(&calibrated))) {
		calibrated = elapsed;
		clock_calibrate();
	}
}

void clock_start(void)
{
	static bool started;

	if (started)
		return;
	started = true;
	clock_is_counter = kernel_trusts_counter();
	if (clock_is_counter) {
		origin = read_both();
		sys_sleep_ns(FIRST_CALIBRATION_NS);
		clock_calibrate();
		return;
	}

	/* Look in libc itself, since the host or another preloaded library may have a clock_gettime() of its
	 * own. */
	void *libc = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);

	libc_clock = libc ? (__typeof__(libc_clock))dlsym(libc, "clock_gettime") : NULL;
}

uint64_t clock_span_ns(uint64_t ticks)
{
	return (uint64_t)((unsigned __int128)ticks * load_relaxed(&ns_per_tick) >> RATE_BITS);
}

uint64_t clock_monotonic_ns(uint64_t ticks)
{
	return origin.ns + clock_span_ns(clock_between(origin.ticks, ticks));
}

uint64_t clock_now_ns(void)
{
	const uint64_t ticks = clock_ticks();

	clock_keep_calibrated(ticks);
	return clock_monotonic_ns(ticks);
}
