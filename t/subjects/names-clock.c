/* names-clock.c - spends 0.3 s of CPU time, mostly in the vDSO. */
#include <time.h>

int main(void)
{
	while (clock() < CLOCKS_PER_SEC * 3 / 10)
		for (int i = 0; i < 100000; i++) {
			struct timespec now;

			clock_gettime(CLOCK_MONOTONIC, &now);
		}
	return 0;
}
