/* openmp.c THREADS - prints the nanoseconds that an empty parallel region takes, and then a barrier. Two
 * regions take turns, 30 frames deep. Each figure is the least of many batches, since noise only adds. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEPTH = 30, BATCHES = 300, REPEATS = 500 };

static int threads;

static __attribute__((noinline)) void regions(void)
{
	for (int i = 0; i < REPEATS / 2; i++) {
#pragma omp parallel num_threads(threads)
		__asm__ volatile("" : : "r"(i));
#pragma omp parallel num_threads(threads)
		__asm__ volatile("nop" : : "r"(i));
	}
}

static __attribute__((noinline)) void barriers(void)
{
#pragma omp parallel num_threads(threads)
	for (int i = 0; i < REPEATS; i++) {
#pragma omp barrier
	}
}

static __attribute__((noinline)) double least_ns(void (*batch)(void), int depth)
{
	double least = depth ? least_ns(batch, depth - 1) : 1e9;

	for (int i = 0; !depth && i < BATCHES; i++) {
		double start = omp_get_wtime();

		batch();

		double ns = (omp_get_wtime() - start) * 1e9 / REPEATS;

		least = ns < least ? ns : least;
	}
	__asm__ volatile("");
	return least;
}

int main(int argc, char **argv)
{
	threads = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
	printf("%.1f %.1f\n", least_ns(regions, DEPTH), least_ns(barriers, DEPTH));
	return 0;
}
