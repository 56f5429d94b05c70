/* stored-names.c - allocates in functions that are not exported, and then follows its arguments:
 *   spin MS       uses CPU time until the process has had that much
 *   sleep MS
 *   second        calls the other source file
 *   snapshot      asks for a dump
 *   remove FILE, touch FILE, cut FILE, move FROM TO
 *   fork          goes on in a child, which allocates again
 * With -DSECOND it is another source file, or a library, with a static function of the same name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

void second(void);
static void *volatile kept;

#ifdef SECOND
static void twin(void)
{
	kept = malloc(1003);
}

void second(void)
{
	twin();
}
#else
#include "lib/ipp.h"

static void twin(void)
{
	kept = malloc(1002);
}

static void hidden(void)
{
	kept = malloc(1001);
}

static void in_child(void)
{
	kept = malloc(1004);
}

int main(int argc, char **argv)
{
	int failed = 0;

	hidden();
	twin();
	for (int i = 1; i < argc; i++) {
		struct stat file;

		if (!strcmp(argv[i], "second")) {
			second();
		} else if (!strcmp(argv[i], "spin")) {
			for (const long end = atol(argv[++i]) * (CLOCKS_PER_SEC / 1000); clock() < end;)
				continue;
		} else if (!strcmp(argv[i], "sleep")) {
			failed |= usleep((useconds_t)atol(argv[++i]) * 1000);
		} else if (!strcmp(argv[i], "touch")) {
			failed |= utime(argv[++i], &(struct utimbuf){ 1, 1 });
		} else if (!strcmp(argv[i], "snapshot")) {
			ipp_dump(NULL);
		} else if (!strcmp(argv[i], "remove")) {
			failed |= unlink(argv[++i]);
		} else if (!strcmp(argv[i], "cut")) { /* only the end goes, which is not mapped */
			i++;
			failed |= stat(argv[i], &file) || truncate(argv[i], file.st_size - 2000);
		} else if (!strcmp(argv[i], "move")) {
			failed |= rename(argv[i + 1], argv[i + 2]);
			i += 2;
		} else if (fork() == 0) {
			in_child();
		} else {
			return wait(&failed) < 0 || failed;
		}
	}
	return failed != 0;
}
#endif
