/* phases.c - the subject of the samples in time-axis/. It holds 3 MiB from load() until unload(), a fifth of
 * a second later. With an argument it then spins until it is killed, and otherwise it ends itself by SIGTERM.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *blocks[3];

static void spin(double seconds)
{
	for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
		for (volatile int i = 0; i < 100000; i++)
			;
}

static void load(void)
{
	for (int i = 0; i < 3; i++)
		blocks[i] = memset(malloc(1 << 20), 1, 1 << 20);
	spin(0.2);
}

static void unload(void)
{
	for (int i = 0; i < 3; i++)
		free(blocks[i]);
	spin(0.1);
}

int main(int argc, char **argv)
{
	(void)argv;
	load();
	unload();
	if (argc > 1)
		spin(100);
	return raise(SIGTERM);
}
