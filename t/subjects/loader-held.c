/* loader-held PLUGIN FUNCTION - calls a plugin's function from a signal handler, while another thread holds
 * the loader's lock for good. With -DPLUGIN this is the library in whose constructor that thread stays. */
#include "t/subjects/subject.h"

#include <dlfcn.h>

#ifdef PLUGIN
__attribute__((constructor)) static void stay(void)
{
	CHECK(kill(getpid(), SIGUSR1) == 0);
	for (;;)
		pause();
}
#else
static int (*function)(void);

static void call(int sig)
{
	(void)sig;
	_exit(function()); // NOLINT(bugprone-signal-handler)
}

static void *load(void *path)
{
	sigset_t all;

	CHECK(sigfillset(&all) == 0 && pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
	return dlopen(path, RTLD_NOW);
}

int main(int argc, char **argv)
{
	CHECK(argc == 3 && (function = dlsym(dlopen(argv[1], RTLD_NOW), argv[2])));
	CHECK(signal(SIGUSR1, call) != SIG_ERR);
	join(start(load, "./held.so"));
	return 1;
}
#endif
