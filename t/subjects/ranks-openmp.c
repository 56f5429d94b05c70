/* ranks-openmp.c - parallel regions in which thread n computes n times argv[1] seconds, and allocates. */
#include <omp.h>

#include "t/subjects/subject.h"

static void *volatile kept;

FRAME void solve(double seconds);
FRAME void solve(double seconds)
{
#pragma omp parallel num_threads(2)
	{
		compute(seconds * (omp_get_thread_num() + 1));
		kept = malloc(1000003);
	}
}

static FRAME void prepare(void)
{
#pragma omp parallel num_threads(2)
	kept = malloc(2000003);
}

int main(int argc, char **argv)
{
	prepare();
	solve(argc > 1 ? strtod(argv[1], NULL) : 0);
	return 0;
}
