/* control SCENE - steers its own profile through ipp.h, or runs until it is stopped from outside. */
#include "lib/ipp.h"
#include "t/subjects/subject.h"

#include <dlfcn.h>
#include <poll.h>
#include <sys/time.h>

static void *volatile held[4];

#define PHASE(name, index, size)            \
	static FRAME void name(void)        \
	{                                   \
		held[index] = malloc(size); \
		compute(0.1);               \
	}
PHASE(first, 0, 1)
PHASE(second, 1, 20)
PHASE(third, 2, 300)
PHASE(fourth, 3, 4000)

static void pausing(void)
{
	errno = EDOM;
	first();
	ipp_start();
	second();
	ipp_stop();
	third();
	free(held[1]);
	ipp_start();
	fourth();
	CHECK(errno == EDOM);
	puts(ipp_find_interface() ? "present" : "absent");
}

static void resetting(void)
{
	first();
	second();
	ipp_reset();
	free(held[1]);
	third();
}

static FRAME void event(void)
{
	compute(0.001);
}

/* With pauses of one length, the scheduler's tick could fall into one after another. */
static void events(void)
{
	unsigned seed = 1;

	for (int i = 0; i < 500; i++) {
		ipp_start();
		event();
		ipp_stop();
		compute(rand_r(&seed) % 600 * 1e-6);
	}
}

static void reset_now(int sig)
{
	(void)sig;
	ipp_reset();
}

static void resets_in_handler(void)
{
	struct itimerval often = { { 0, 3000 }, { 0, 3000 } };

	signal(SIGALRM, reset_now);
	CHECK(setitimer(ITIMER_REAL, &often, NULL) == 0);
	for (int i = 0; i < 2000000; i++)
		churn(48);
	CHECK(setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL) == 0);
	held[0] = malloc(7);
}

static void dumping(void)
{
	first();
	CHECK(ipp_dump(NULL) == 0);
	second();
	printf("%d\n", ipp_dump(scene_argument));
	third();
}

static void as_igprof(void)
{
	void (*dump_now)(const char *) = (void (*)(const char *))dlsym(RTLD_DEFAULT, "igprof_dump_now");

	first();
	dump_now(scene_argument);
	second();
}

static FRAME void *busy(void *arg)
{
	for (;;) {
		void *blocks[16];

		for (size_t i = 0; i < COUNT(blocks); i++)
			keep(blocks[i] = malloc(64));
		for (size_t i = 0; i < COUNT(blocks); i++)
			free(blocks[i]);
	}
	return arg;
}

/* Sleeps until it is killed; an interrupted sleep is a failure. */
static void sleeping(void)
{
	for (long threads = scene_number(); threads > 0; threads--)
		start(busy, NULL);
	first();
	ok();
	sigset_t none;

	sigemptyset(&none);
	ppoll(NULL, 0, &(struct timespec){ .tv_sec = 60 }, &none);
	FAIL("the sleep ended");
}

static void forking(void)
{
	pid_t pid = fork();

	if (pid == 0)
		sleeping();
	printf("%d\n", pid);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "events", events },     { "resets-in-handler", resets_in_handler },
		{ "pausing", pausing },   { "resetting", resetting },
		{ "dumping", dumping },   { "igprof", as_igprof },
		{ "sleeping", sleeping }, { "forking", forking },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
