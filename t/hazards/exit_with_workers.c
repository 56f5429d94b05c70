// Imitates a program that returns from main while its workers still use what the exit handlers destroy.
// They get no more time than they would alone: here, less than a large profile takes to write.
#include "hazard.h"

static _Atomic int destroyed;

__attribute__((noinline)) static void spread(unsigned bits, int depth)
{
	if (depth == 0)
		churn(1);
	else if (bits & 1)
		spread(bits >> 1, depth - 1), keep(&bits);
	else
		spread(bits >> 1, depth - 1), keep(&depth);
}

static void *worker(void *arg)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	while (!destroyed)
		spin(1000);
	spin(30000000);
	FAIL("a worker ran on long after the exit handlers");
	return arg;
}

static void destroy(void)
{
	destroyed = 1;
}

int main(void)
{
	cpu_set_t one; /* on one core, the worker's CPU time bounds that of the main thread */

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	CHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
	for (unsigned bits = 0; bits < 1 << 18; bits++)
		spread(bits, 18);
	start(worker, NULL);
	CHECK(atexit(destroy) == 0);
	return ok();
}
