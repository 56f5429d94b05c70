/* Prints the nanoseconds that each way of marking a region adds to a small function, and those of a read of
 * the clock. Each is the best of many short batches, which leaves out pre-emptions. */
#include "lib/base/clock.h"
#include "lib/ipp.h"

#include <stdio.h>
#include <time.h>

enum { BATCHES = 2000, CALLS = 5000 };

#define WORK __asm__ volatile("" ::: "memory")
#define SUBJECT static __attribute__((noinline, aligned(64))) void

SUBJECT bare(void)
{
	WORK;
}

SUBJECT scope(void)
{
	IPP_FUNC()
	WORK;
}

SUBJECT ended(void)
{
	IPP_BEGIN_GROUP(ended, "io amg")
	WORK;
	IPP_END()
}

SUBJECT text(void)
{
	ipp_region_begin("assemble", NULL);
	WORK;
	ipp_region_end();
}

SUBJECT two_reads(void)
{
	for (int i = 0; i < 2; i++) {
#ifdef ARCH_CLOCKSOURCE
		__asm__ volatile("" ::"r"(arch_ticks_in_order()));
#else
		clock_gettime(CLOCK_MONOTONIC, &(struct timespec){ 0 });
#endif
	}
}

SUBJECT two_calls(void)
{
	for (int i = 0; i < 2; i++)
		clock_gettime(CLOCK_MONOTONIC, &(struct timespec){ 0 });
}

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main(void)
{
	void (*const subjects[])(void) = { bare, scope, ended, text, two_reads, two_calls };
	double best[COUNT(subjects)];

	IPP_FUNC()
	for (int batch = 0; batch < BATCHES; batch++) {
		for (size_t i = 0; i < COUNT(subjects); i++) {
			double start = now_ns();

			for (int call = 0; call < CALLS; call++)
				subjects[i]();

			double ns = (now_ns() - start) / CALLS;

			if (!batch || ns < best[i])
				best[i] = ns;
		}
	}
	for (size_t i = 1; i < COUNT(subjects); i++)
		printf("%.2f ", best[i] - best[0]);
	putchar('\n');
}
