/* cpu SCENE - uses CPU time in known ways, and prints how many milliseconds getrusage() saw. */
#include "t/subjects/subject.h"

#include <sys/resource.h>

#define WORK(name)                             \
	static FRAME void name(double seconds) \
	{                                      \
		compute(seconds);              \
	}
WORK(seventy)
WORK(twenty)
WORK(ten)
WORK(in_handler)

static FRAME void *for_milliseconds(void *milliseconds)
{
	compute((double)(intptr_t)milliseconds / 1000);
	return NULL;
}

static void split(void)
{
	seventy(1.4);
	twenty(0.4);
	ten(0.2);
}

static void staggered(void)
{
	pthread_t threads[8];

	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start(for_milliseconds, (void *)(50 * (i + 1)));
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

static void brief(void)
{
	for (int i = 0; i < 500; i++) {
		pthread_t first = start(for_milliseconds, (void *)3),
			  second = start(for_milliseconds, (void *)3);

		join(first);
		join(second);
	}
}

static void *named(void *name)
{
	CHECK(pthread_setname_np(pthread_self(), name) == 0);
	return for_milliseconds((void *)1000);
}

static void lasting(void)
{
	pthread_t first = start(named, "solver"), second = start(named, "writer");

	join(first);
	join(second);
}

static void blocked(void)
{
	sigset_t all;

	sigfillset(&all);
	CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
	join(start(for_milliseconds, (void *)500));
}

static FRAME void on_signal(int sig)
{
	in_handler(sig == SIGUSR1 ? 0.2 : 0.1);
}

static FRAME void signals(void)
{
	static char stack[32 << 10];
	struct sigaction action = { .sa_handler = on_signal };

	sigfillset(&action.sa_mask);
	CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
	action.sa_flags = SA_ONSTACK;
	CHECK(sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL) == 0);
	CHECK(sigaction(SIGUSR2, &action, NULL) == 0 && raise(SIGUSR2) == 0);
}

static FRAME void clocks(void)
{
	struct timespec now;

	FOR_CPU_SECONDS(0.3)
		for (int i = 0; i < 10000; i++)
			clock_gettime(CLOCK_MONOTONIC, &now);
}

static FRAME void allocating(void)
{
	FOR_CPU_SECONDS(0.5)
		for (int i = 0; i < 10000; i++)
			churn(24);
}

static FRAME void descend(long depth)
{
	if (depth)
		descend(depth - 1);
	else
		ten(0.2);
}

static FRAME void deep(void)
{
	descend(scene_number());
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "split", split },     { "staggered", staggered },   { "brief", brief },
		{ "lasting", lasting }, { "blocked", blocked },       { "signals", signals },
		{ "clocks", clocks },   { "allocating", allocating }, { "deep", deep },
	};
	struct rusage usage;

	play_scene(scenes, COUNT(scenes), argc, argv);
	CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
	printf("%ld\n", (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
				(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000);
	return 0;
}
