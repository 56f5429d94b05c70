/* phases MILLISECONDS [FILE] - a program with three phases, each of about that length.
 * fill_cache() allocates 32 MiB, then solve() runs beside a thread that sleeps, and then drain_cache() frees
 * 24 MiB. With FILE, the second phase lasts until that file exists. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BLOCKS = 32, BLOCK_BYTES = 1 << 20, KEPT_BLOCKS = 8 };

static void *volatile blocks[BLOCKS];
static double phase_ms;

static double now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline __attribute__((always_inline)) void spin(double ms)
{
	for (const double end = now_ms() + ms; now_ms() < end;)
		for (volatile int i = 0; i < 10000; i++)
			;
}

static void fill_cache(void)
{
	for (int i = 0; i < BLOCKS; i++) {
		if ((blocks[i] = malloc(BLOCK_BYTES)))
			memset(blocks[i], 1, BLOCK_BYTES);
		spin(phase_ms / BLOCKS);
	}
}

static void solve(const char *file)
{
	spin(phase_ms);
	while (file && access(file, F_OK) != 0) {
		spin(5);
		free(blocks[0]);
		blocks[0] = malloc(BLOCK_BYTES);
		usleep(50000);
	}
}

static void drain_cache(void)
{
	for (int i = KEPT_BLOCKS; i < BLOCKS; i++) {
		free(blocks[i]);
		spin(phase_ms / (BLOCKS - KEPT_BLOCKS));
	}
}

static void *doze(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	phase_ms = argc > 1 ? strtod(argv[1], NULL) : 0;
	fill_cache();
	if (pthread_create(&thread, NULL, doze, NULL) != 0)
		return 1;
	solve(argc > 2 ? argv[2] : NULL);
	drain_cache();
	return 0;
}
