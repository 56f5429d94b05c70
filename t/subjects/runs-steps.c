/* runs-steps.c - takes the steps that its arguments name, in their order:
 *	hold BYTES    allocates a block and keeps it
 *	spin MS       uses so much CPU time
 *	await FILE    sleeps until that file exists
 *	raise NUMBER  raises that signal
 *	child         leaves the remaining steps to a child process, and waits for it */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *volatile kept;

__attribute__((noinline)) static void hold(size_t bytes)
{
	kept = malloc(bytes);
}

__attribute__((noinline)) static void spin(long ms)
{
	for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
		for (volatile int i = 0; i < 50000; i++)
			;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		const char *step = argv[i];

		if (!strcmp(step, "child")) {
			if (fork())
				return wait(NULL) < 0;
		} else if (++i == argc) {
			return 2;
		} else if (!strcmp(step, "hold")) {
			hold(strtoul(argv[i], NULL, 10));
		} else if (!strcmp(step, "spin")) {
			spin(strtol(argv[i], NULL, 10));
		} else if (!strcmp(step, "raise")) {
			raise((int)strtol(argv[i], NULL, 10));
		} else {
			for (int tries = 0; tries < 3000 && access(argv[i], F_OK) != 0; tries++)
				usleep(10000);
		}
	}
	return 0;
}
