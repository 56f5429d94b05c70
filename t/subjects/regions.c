/* Marked regions whose hits are known. The first argument names the scene. */
#include "lib/ipp.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char **arguments;
static void *volatile kept;

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void spin(double cpu_seconds)
{
	for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + cpu_seconds;
	     seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (volatile int i = 0; i < 10000; i = i + 1)
			continue;
}

static void print_report(enum ipp_report_kind kind, const char *root)
{
	static char text[1 << 16];

	ipp_region_report(kind, root, 0, text, sizeof(text));
	fputs(text, stdout);
}

static void leaf(void)
{
	IPP_FUNC_GROUP("small amg")
}

static void nest(void)
{
	IPP_FUNC();
	errno = EDOM;
	for (int i = 0; i < 10; i++) {
		IPP_BEGIN_GROUP(first, "io");
		leaf();
		IPP_END();
		IPP_BEGIN(second)
		if (i % 2)
			continue;
		leaf();
		IPP_END()
		leaf();
	}
	if (errno != EDOM)
		abort();
}

static int fib(int n)
{
	IPP_FUNC()
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void descend(int levels)
{
	IPP_FUNC()
	if (levels > 1)
		descend(levels - 1);
}

static void recurse(void)
{
	printf("%d\n", fib(20));
	descend(10000);
	leaf();
}

static void *worker(void *quits)
{
	IPP_FUNC()
	for (int i = 0; i < 5000; i++)
		leaf();
	if (quits)
		pthread_exit(NULL);
	return NULL;
}

/* More threads than have labels of their own, with dumps and queries in between. */
static void threads(void)
{
	IPP_FUNC()
	for (int round = 0; round < 40; round++) {
		pthread_t handles[8];
		struct ipp_region region;

		for (int i = 0; i < 8; i++)
			pthread_create(&handles[i], NULL, worker, i % 2 ? handles : NULL);
		if (round % 8)
			ipp_region_find("leaf", &region);
		else
			ipp_dump("/dev/null");
		for (int i = 0; i < 8; i++)
			pthread_join(handles[i], NULL);
	}
}

static jmp_buf target;

static inline __attribute__((always_inline)) void inlined(void)
{
	IPP_FUNC()
	longjmp(target, 1);
}

static __attribute__((noinline)) void jumper(void)
{
	IPP_FUNC()
	inlined();
}

static void jumps(void)
{
	IPP_FUNC()
	for (volatile int i = 0; i < 100; i = i + 1) {
		if (!setjmp(target)) {
			IPP_BEGIN(attempt)
			if (i % 2)
				inlined();
			jumper();
		}
		leaf();
	}
}

/* The idiom by which one global buffer serves nested handlers. */
static __attribute__((noinline)) void pass_on(void)
{
	IPP_FUNC()
	jmp_buf saved;

	memcpy(saved, target, sizeof(saved));
	if (!setjmp(target))
		jumper();
	leaf();
	memcpy(target, saved, sizeof(saved));
	longjmp(target, 1);
}

static void rejumps(void)
{
	for (volatile int i = 0; i < 10; i = i + 1) {
		if (!setjmp(target))
			pass_on();
		leaf();
	}
}

static sigjmp_buf timeout;
static volatile sig_atomic_t alarms;

static void give_up(int sig)
{
	alarms = alarms + 1;
	siglongjmp(timeout, sig);
}

/* Most of these signals land inside the profiler. */
static void timeouts(void)
{
	IPP_FUNC()
	signal(SIGALRM, give_up);
	sigsetjmp(timeout, 1);
	while (alarms < 300) {
		IPP_BEGIN(attempt)
		ualarm(200, 0);
		for (;;)
			leaf();
	}
	IPP_BEGIN(after)
}

static void handler(int sig)
{
	IPP_FUNC()
	alarms = alarms + (sig != 0);
}

static void handlers(void)
{
	long leaves = 0;

	signal(SIGALRM, handler);
	for (ualarm(100, 100); alarms < 500; leaves++)
		leaf();
	signal(SIGALRM, SIG_IGN);
	printf("%ld %d\n", leaves, alarms);
}

static void forks(void)
{
	IPP_FUNC()
	leaf();
	for (int hits = 0; hits <= 7; hits += 7) {
		IPP_BEGIN(step)
		if (fork()) {
			wait(NULL);
			continue;
		}
		for (int i = 0; i < hits; i++)
			leaf();
		IPP_END()
		if (hits)
			leaf();
		exit(0);
	}
}

static void plugins(void)
{
	IPP_FUNC()
	for (char **path = arguments; *path; path++) {
		void *handle = dlopen(*path, RTLD_NOW);
		void (*run)(void);

		*(void **)&run = dlsym(handle, "run");
		run();
		dlclose(handle);
		if (dlopen(*path, RTLD_NOW | RTLD_NOLOAD))
			abort();
	}
}

static __attribute__((noinline)) void stray(void)
{
	IPP_END();
}

static void unmatched(void)
{
	stray();
	IPP_BEGIN(outer)
	for (int i = 0; i < 5; i++) {
		stray();
		leaf();
	}
	IPP_END()
	IPP_END()
	leaf();
	puts("alive");
}

static void *begin_only(void *name)
{
	ipp_region_begin(name, NULL);
	return NULL;
}

static void unended(void)
{
	pthread_t thread;

	if (strcmp(*arguments, "thread") != 0)
		begin_only(*arguments);
	else if (pthread_create(&thread, NULL, begin_only, *arguments) == 0)
		pthread_join(thread, NULL);
	if (!strcmp(*arguments, "signal"))
		raise(SIGTERM);
}

static void names(void)
{
	char name[4000];

	for (int i = 0; i < 3000; i++) {
		snprintf(name, sizeof(name), "level %d", i % 1000);
		ipp_region_begin(name, i % 1000 ? NULL : "coarse, io io");
		memset(name, 0, 20);
		leaf();
		ipp_region_end();
	}
	memset(name, 'x', sizeof(name) - 1);
	name[sizeof(name) - 1] = '\0';

	const char *odd[] = { NULL, "", "a(b)=(c)+1 %41\n\033[31m", name };

	for (int i = 0; i < 4; i++) {
		ipp_region_begin(odd[i], "");
		ipp_region_end();
	}
}

/* Prints the milliseconds that each region really took. */
static void times(void)
{
	double start = seconds(CLOCK_MONOTONIC);
	IPP_BEGIN_GROUP(outer, "all")
	usleep(60000);

	double middle = seconds(CLOCK_MONOTONIC);
	IPP_BEGIN_GROUP(inner, "all io")
	usleep(120000);
	printf("%f %f\n", 1e3 * (middle - start), 1e3 * (seconds(CLOCK_MONOTONIC) - middle));
	exit(0); /* with both open */
}

static void empty(void)
{
	IPP_FUNC()
	for (int i = 0; i < 20000; i++)
		leaf();
}

static double chain = 1;

/* Each multiplication depends on the one before, so an out-of-order CPU reaches the end of the region long
 * before this work is done. */
static __attribute__((noinline)) void kernel(void)
{
	IPP_FUNC()
	for (int i = 0; i < 100; i++)
		chain = chain * 0.999 + 0.001;
}

static void kernels(void)
{
	IPP_FUNC()
	for (int i = 0; i < 5000; i++)
		kernel();
}

static void pauses(void)
{
	IPP_BEGIN(outer)
	leaf();
	usleep(300000);
	ipp_reset();
	leaf();
	ipp_stop();
	IPP_BEGIN(unseen)
	leaf();
	usleep(300000);
	ipp_start();
	leaf();
	IPP_END()
	leaf();
}

static void queries(void)
{
	struct ipp_region region;
	char small[8];

	nest();
	fib(10);
	printf("present %d\n", ipp_is_present());
	for (char **name = arguments; *name; name++) {
		int found = ipp_region_find(*name, &region);

		printf("%s %d %lu %d\n", *name, found, (unsigned long)region.hits,
		       region.self <= region.total);
	}
	printf("cut %d '%s'\n", ipp_region_report(IPP_REPORT_TREE, NULL, 0, small, sizeof(small)) > 100,
	       small);
}

static void reports(void)
{
	nest();
	fib(10);
	print_report((enum ipp_report_kind)atoi(arguments[0]), arguments[1]);
}

static void labels(void)
{
	IPP_BEGIN(setup)
	kept = malloc(1000);
	spin(0.1);
	IPP_BEGIN(grid)
	kept = malloc(300);
	spin(0.3);
	IPP_END()
	kept = malloc(20);
	IPP_END()
	kept = malloc(4);
}

#define SCENE(name)         \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = { SCENE(nest),    SCENE(recurse), SCENE(threads),   SCENE(jumps),   SCENE(timeouts),
		       SCENE(forks),   SCENE(plugins), SCENE(unmatched), SCENE(names),   SCENE(times),
		       SCENE(empty),   SCENE(pauses),  SCENE(queries),   SCENE(reports), SCENE(labels),
		       SCENE(kernels), SCENE(rejumps), SCENE(handlers),  SCENE(unended) };

	arguments = argv + 2;
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].run();
			return 0;
		}
	}
	return 2;
}
