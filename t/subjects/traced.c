/* traced.c - regions whose order and number are known, for the tests of --trace. */
#include "lib/ipp.h"
#include "t/subjects/subject.h"

#include <sys/prctl.h>
#include <sys/wait.h>

static void steps(long count)
{
	for (long i = 0; i < count; i++) {
		IPP_BEGIN_GROUP(step, "io amg");
	}
}

static void nap(void)
{
	IPP_FUNC();
	usleep(50000);
}

static void *worker(void *count)
{
	IPP_FUNC();
	steps((long)count);
	prctl(PR_SET_NAME, "helper");
	return NULL;
}

static void run_workers(long threads, long count)
{
	pthread_t handles[4];

	for (long i = 0; i < threads; i++)
		pthread_create(&handles[i], NULL, worker, (void *)count);
	for (long i = 0; i < threads; i++)
		pthread_join(handles[i], NULL);
}

static void plain(void)
{
	IPP_FUNC();
	steps(3);
	nap();
	run_workers(2, 1000);
}

static void busy(void)
{
	IPP_FUNC();
	run_workers(4, scene_number());
	steps(scene_number());
}

static void many(void)
{
	for (int i = 0; i < 400; i++)
		run_workers(1, 2);
}

static void descend(long depth)
{
	ipp_region_begin(depth % 2 ? "odd" : "even", NULL);
	if (depth > 1)
		descend(depth - 1);
	else
		steps(100000);
	ipp_region_end();
}

static void deep(void)
{
	descend(scene_number());
}

static void names(void)
{
	char name[32];

	for (long i = 0; i < scene_number(); i++) {
		snprintf(name, sizeof(name), "name %ld", i);
		ipp_region_begin(name, NULL);
		ipp_region_end();
	}
}

static void named(void)
{
	ipp_region_begin(scene_argument, scene_argument);
	ipp_region_end();
}

static void forks(void)
{
	IPP_FUNC();
	steps(3);
	nap();

	pid_t child = fork();

	steps(child ? 0 : 5);
	if (child)
		waitpid(child, NULL, 0);
}

static void execs(void)
{
	IPP_FUNC();
	steps(3);
	execl(*scene_argument ? scene_argument : "/proc/self/exe", "second", "named", "after", NULL);
	steps(1);
}

static void dies(void)
{
	IPP_FUNC();
	steps(3);
	raise((int)scene_number());
}

static void *endless(void *unused)
{
	for (;;)
		steps(1000);
	return unused;
}

/* Snapshots, resets and the end all meet other threads in the middle of their hooks. */
static void races(void)
{
	pthread_t handle;

	for (int i = 0; i < 2; i++)
		pthread_create(&handle, NULL, endless, NULL);
	for (int i = 0; i < 10; i++) {
		ipp_reset();
		steps(1000);
		usleep(1000);
		ipp_dump(NULL);
	}
}

static void snapshots(void)
{
	IPP_FUNC();
	for (int i = 0; i < 3; i++) {
		steps(1);
		ipp_dump(NULL);
	}
	if (scene_number())
		raise(SIGKILL);
}

static void resets(void)
{
	IPP_FUNC();
	steps(3);
	ipp_dump(NULL);
	ipp_reset();
	steps(5);
	ipp_stop();
	steps(7);
	ipp_start();
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "plain", plain }, { "busy", busy },   { "many", many },           { "deep", deep },
		{ "names", names }, { "named", named }, { "forks", forks },         { "execs", execs },
		{ "dies", dies },   { "races", races }, { "snapshots", snapshots }, { "resets", resets },
	};

	return play_scene(scenes, sizeof(scenes) / sizeof(*scenes), argc, argv);
}
