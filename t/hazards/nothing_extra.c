// Imitates a sandboxed tool that checks its surroundings: one thread, no strange descriptor, no pending
// error. Nor may it find libraries or symbols that it did not bring.
// HAZARD_HELPER_THREAD is for modes that are documented to add one thread.
#include "hazard.h"
#include <dirent.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sys/stat.h>

static int entries(const char *path)
{
	DIR *folder = opendir(path);
	int count = -2;

	CHECK(folder);
	while (readdir(folder))
		count++;
	CHECK(closedir(folder) == 0);
	return count;
}

static void *frames(void *depth)
{
	void *addresses[16];

	*(int *)depth = backtrace(addresses, COUNT(addresses));
	return NULL;
}

int main(void)
{
	int depth = 0, threads = getenv("HAZARD_HELPER_THREAD") ? 2 : 1;

	CHECK(errno == 0 && dlerror() == NULL);
	burn(0.1);
	CHECK(entries("/proc/self/task") <= threads);
	for (int fd = 3; fd < 1024; fd++)
		CHECK(fcntl(fd, F_GETFD) <= 0); /* what it has inherited is not close-on-exec */
	CHECK(!dlopen("libz.so.1", RTLD_NOW | RTLD_NOLOAD) &&
	      !dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD));
	CHECK(!dlsym(RTLD_DEFAULT, "deflate") && !dlsym(RTLD_DEFAULT, "_Znwm"));
	join(start(frames, &depth));
	CHECK(depth == 3);

	/* A profiler must not start brief threads inside malloc(), even after the process has had a second.
	 */
	while (entries("/proc/self/task") > threads)
		continue;
	for (int i = 0; i < 200; i++) {
		void *volatile block = malloc(1 << 20);
		struct stat tasks;

		CHECK(stat("/proc/self/task", &tasks) == 0 && (int)tasks.st_nlink - 2 <= threads);
		free(block);
		burn(0.0005);
	}
	return ok();
}
