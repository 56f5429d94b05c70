/* foreign-threads: spends 60 ms of CPU time in work() in each of two threads, whose names are awkward in
 * perf's output: one begins with the sign of a comment, and the other is empty. */
#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>

static inline __attribute__((always_inline)) void spin(void)
{
	for (volatile int i = 0; i < 400000; i++) /* the loop */
		continue;
}

static __attribute__((noinline)) void *work(void *name)
{
	prctl(PR_SET_NAME, name);
	for (clock_t end = clock() + 60 * (CLOCKS_PER_SEC / 1000); clock() < end;)
		spin();
	return NULL;
}

int main(void)
{
	static char names[][16] = { "#queue 1", "" };
	pthread_t thread;

	for (int i = 0; i < 2; i++)
		if (pthread_create(&thread, NULL, work, names[i]) || pthread_join(thread, NULL))
			return 1;
	return 0;
}
