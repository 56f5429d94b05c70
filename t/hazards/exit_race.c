// Imitates a parallel loop in which every thread meets the same error and calls exit().
// The status must stay 0, and none of them may cut the profile short.
#include "hazard.h"

enum { THREADS = 6 };

static pthread_barrier_t together;

static void *worker(void *arg)
{
	burn(0.03);
	pthread_barrier_wait(&together);
	exit(arg != NULL);
}

int main(void)
{
	CHECK(pthread_barrier_init(&together, NULL, THREADS) == 0 && ok() == 0);
	for (int i = 1; i < THREADS; i++)
		start(worker, NULL);
	worker(NULL);
}
