/* calls.c - calls in known numbers, for builds with -pg, with -finstrument-functions and with neither. */
#include "lib/ipp.h"
#include "t/subjects/calls-library.h"
#include "t/subjects/subject.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

static volatile long sink;
static jmp_buf back;

FRAME static void leaf(void)
{
	sink++;
}

FRAME static void branch(int leaves)
{
	for (int i = 0; i < leaves; i++)
		leaf();
}

FRAME static long fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

FRAME static void ping(int n);

FRAME static void pong(int n)
{
	if (n)
		ping(n - 1);
}

FRAME static void ping(int n)
{
	pong(n);
}

FRAME static void tree(void)
{
	for (int i = 0; i < 100; i++)
		branch(30);
	leaf();
	sink = fibonacci(15);
	ping(9);
}

FRAME static void at_thread_end(void *unused)
{
	(void)unused;
	branch(5);
}

FRAME static void *worker(void *key)
{
	pthread_setspecific(*(pthread_key_t *)key, key);
	branch(100000);
	library_work(1000);
	return NULL;
}

FRAME static void threads(void)
{
	pthread_key_t key;
	pthread_t handles[8];

	pthread_key_create(&key, at_thread_end);
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 8; i++)
			pthread_create(&handles[i], NULL, worker, &key);
		for (int i = 0; i < 8; i++)
			pthread_join(handles[i], NULL);
	}
}

FRAME static void dive(int depth)
{
	if (depth)
		dive(depth - 1);
	else if (scene_number())
		leaf();
	else
		longjmp(back, 1);
}

static inline __attribute__((always_inline)) void inlined(void)
{
	dive(3);
}

FRAME static void jumps(void)
{
	for (volatile int i = 0; i < 100; i++) {
		if (!setjmp(back))
			inlined();
		leaf();
	}
}

FRAME static void deep(void)
{
	dive((int)scene_number());
	leaf();
}

static volatile long handled;

FRAME static void on_alarm(int sig)
{
	(void)sig;
	handled++;
	library_leaf();
}

/* Prints how many signals came. */
FRAME static void signals(void)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm, .sa_flags = SA_ONSTACK }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	for (int i = 0; i < 1000000; i++)
		library_leaf();
	while (!handled)
		continue;
	signal(SIGALRM, SIG_IGN);
	printf("%ld\n", handled);
}

static sigjmp_buf escape;

FRAME static void on_timeout(int sig)
{
	(void)sig;
	handled++;
	siglongjmp(escape, 1);
}

/* Prints how many signals came. */
FRAME static void escapes(void)
{
	signal(SIGALRM, on_timeout);
	sigsetjmp(escape, 1);
	if (handled < 1000) {
		setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { 0, 100 } }, NULL);
		for (;;)
			library_leaf();
	}
	leaf();
	printf("%ld\n", handled);
}

FRAME static void forks(void)
{
	library_work(10);
	if (fork() == 0) {
		library_work(200);
		exit(0);
	}
	wait(NULL);
	library_work(3000);
}

FRAME static void steered(void)
{
	library_work(1);
	ipp_reset();
	library_work(20);
	ipp_stop();
	library_work(300);
	ipp_start();
	library_work(4000);
}

FRAME static void regions(void)
{
	for (int i = 0; i < 3; i++) {
		library_work(1);
		IPP_BEGIN(inside);
		library_work(10);
		IPP_END();
	}
}

FRAME static void slow(void)
{
	compute(0.02);
}

FRAME static void sleeper(void)
{
	usleep(100000);
}

FRAME static void timed(void)
{
	for (int i = 0; i < 10; i++)
		slow();
	sleeper();
}

FRAME static void unfinished(void)
{
	usleep(100000);
	exit(0);
}

static ucontext_t home, away;

FRAME static void pass(ucontext_t *from, ucontext_t *to)
{
	swapcontext(from, to);
}

FRAME static void coroutine(void)
{
	for (;;) {
		branch(2);
		pass(&away, &home);
	}
}

FRAME static void coroutines(void)
{
	static char stack[1 << 16];

	getcontext(&away);
	away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&away, coroutine, 0);
	for (int i = 0; i < 100; i++) {
		pass(&home, &away);
		leaf();
	}
}

/* Loads first.so and second.so by turns, which then tend to get the same addresses. */
FRAME static void plugins(void)
{
	for (int i = 0; i < 6; i++) {
		void *plugin = dlopen(i % 2 ? "second.so" : "first.so", (int)scene_number());
		void (*run)(void) = plugin ? (void (*)(void))dlsym(plugin, "plugin_run") : NULL;

		if (!run)
			FAIL("no plugin");
		run();
		dlclose(plugin);
	}
}

/* The first call takes the hooks' slow way, and the second the quick one. */
FRAME static void arguments(void)
{
	for (int i = 0; i < 2; i++) {
		wide a = { 1, 2, 3, 4, 5, 6, 7, 8 }, sum = library_add_wide(a, a * 10, a * 100);

		errno = EDOM;
		printf("%.0f %.1f %.0f %.0f", library_many(1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7, 8, 9),
		       library_sum(3, 0.5, 20.0, 300.0), sum[0], sum[7]);
		printf(" %d\n", errno == EDOM);
	}
}

FRAME static void returns_twice(void)
{
	for (volatile int i = 0; i < 10; i++) {
		int status = 0;

		if (!setjmp(back))
			longjmp(back, 1);
		if (vfork() == 0)
			_exit(7);
		wait(&status);
		sink += WEXITSTATUS(status);
	}
	printf("%ld\n", sink);
}

FRAME static void bound(void)
{
	for (int i = 0; i < 5; i++)
		sink += library_versioned() + library_chosen() + library_alias();
	printf("%ld\n", sink);
}

FRAME static void pointers(void)
{
	void (*volatile pointer)(void) = library_pointed;

	pointer();
	library_pointed();
	printf("%d\n", library_call_pointed() == pointer);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "tree", tree },
		{ "threads", threads },
		{ "jumps", jumps },
		{ "deep", deep },
		{ "signals", signals },
		{ "forks", forks },
		{ "steered", steered },
		{ "regions", regions },
		{ "timed", timed },
		{ "unfinished", unfinished },
		{ "coroutines", coroutines },
		{ "plugins", plugins },
		{ "arguments", arguments },
		{ "twice", returns_twice },
		{ "bound", bound },
		{ "pointers", pointers },
		{ "escapes", escapes },
	};

	return play_scene(scenes, sizeof(scenes) / sizeof(*scenes), argc, argv);
}
