// embeds.cc LIBRARY SCENE - a C++ host that loads Python late, or has it built in if LIBRARY is "". It needs
// none of Python's headers, so that one build serves every release.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <thread>

static void *library;
static void *volatile kept;

template <typename Result, typename... Arguments> static Result call(const char *name, Arguments... arguments)
{
	return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

static __attribute__((always_inline)) inline void run(const char *text)
{
	if (reinterpret_cast<int (*)(const char *, void *)>(dlsym(library, "PyRun_SimpleStringFlags"))(
		    text, nullptr))
		exit(1);
}

extern "C" void *host_allocates(void *, void *)
{
	kept = malloc(111111);
	return call<void *>("PyLong_FromLong", 0L);
}

extern "C" void *host_calls_back(void *, void *)
{
	run("inner()");
	return call<void *>("PyLong_FromLong", 0L);
}

// The thread's state points at pages that are gone, as it may after another thread has deleted it. The host
// has a handler for the fault, and at the second time blocks it.
extern "C" void *host_loses_state(void *, void *)
{
	void *state = call<void *>("PyGILState_GetThisThreadState");
	void *gone = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_key_t key = 0;
	sigset_t all, before;

	while (pthread_getspecific(key) != state)
		key++;
	signal(SIGSEGV, _Exit);
	sigfillset(&all);
	pthread_setspecific(key, gone);
	kept = malloc(100000);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	kept = malloc(200000);
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	pthread_setspecific(key, state);
	return call<void *>("PyLong_FromLong", 0L);
}

extern "C" __attribute__((noinline)) void host_runs_python(const char *text)
{
	enum { NO_ARGUMENTS = 4 };
	static struct {
		const char *name;
		void *(*function)(void *, void *);
		long flags;
		const char *help;
	} methods[] = { { "allocates", host_allocates, NO_ARGUMENTS, nullptr },
			{ "calls_back", host_calls_back, NO_ARGUMENTS, nullptr },
			{ "loses_state", host_loses_state, NO_ARGUMENTS, nullptr } };

	call<void>("Py_InitializeEx", 0);
	for (auto &method : methods)
		call<int>("PyModule_AddObject", call<void *>("PyImport_AddModule", "__main__"), method.name,
			  call<void *>("PyCFunction_NewEx", &method, nullptr, nullptr));
	run("def inner(): allocates()\ndef outer(): calls_back()");
	run(text);
	call<int>("Py_FinalizeEx");
}

int main(int argc, char **argv)
{
	const bool reloads = argc > 2 && !strcmp(argv[2], "reloads");
	std::atomic<bool> goes_on{ reloads };
	std::thread other([&] {
		while (goes_on)
			free(malloc(100));
	});

	for (int round = 0; argc > 2 && round < (reloads ? 3 : 1); round++) {
		if (!(library = dlopen(*argv[1] ? argv[1] : nullptr, RTLD_NOW | RTLD_LOCAL)))
			exit(2);
		host_runs_python(!strcmp(argv[2], "loses") ? "loses_state(); outer()" : "outer()");
		if (!strcmp(argv[2], "restarts"))
			host_runs_python("outer()");
		else
			dlclose(library);
	}
	goes_on = false;
	other.join();
	puts(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) ? "loaded" : "unloaded");
}
