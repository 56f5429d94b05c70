/* reports-work MS: spends MS milliseconds of CPU time in solve(), which it calls 4 times, and 200 in
 * prepare(). It works until its own clock says so, so the load on the machine does not change its profile. */
#include <stdlib.h>
#include <time.h>

#define OWN_FRAME __attribute__((noinline))

static void *volatile kept;

static inline __attribute__((always_inline)) void spend(long ms)
{
	for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
		for (volatile int i = 0; i < 400000; i++)
			continue;
}

static OWN_FRAME void solve(long ms)
{
	spend(ms);
	kept = malloc(1000); /* the allocation */
}

static OWN_FRAME void prepare(void)
{
	spend(200);
	free(kept = malloc(50));
}

int main(int argc, char **argv)
{
	prepare();
	for (int i = 0; argc > 1 && i < 4; i++)
		solve(strtol(argv[1], NULL, 10) / 4); /* the call */
	return 0;
}
