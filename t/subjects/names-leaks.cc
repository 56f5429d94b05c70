// names-leaks.cc [leak] - makes the runtimes allocate for themselves and, if asked, leaks through them.
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <iostream>
#include <pwd.h>
#include <stdexcept>
#include <string>
#include <thread>

static const void *volatile block;

static void use_runtimes()
{
	time_t now = time(nullptr);

	std::ios::sync_with_stdio(false);
	setlocale(LC_ALL, "C.UTF-8");
	printf("%d %s\n", localtime(&now)->tm_year, strerror(12345));
	std::cout << 1.5 << (getpwuid(0) != nullptr) << std::endl;
	setenv("LEAKS", "none", 1);
	block = dlopen("libresolv.so.2", RTLD_NOW);
	block = dlopen("libnothing.so", RTLD_NOW);
	block = dlerror();
	for (int i = 0; i < 100; i++)
		atexit([] {});
	std::thread([] {
		try {
			throw std::runtime_error("caught");
		} catch (const std::exception &) {
			block = nullptr;
		}
	}).join();
}

static void by_malloc()
{
	for (int i = 0; i < 3; i++)
		block = malloc(10000); // line of by_malloc
}

static void by_string()
{
	block = new std::string(5000, 'x');
}

static void by_strdup()
{
	block = strdup("eleven long");
}

static void by_fopen()
{
	FILE *file = fopen("/dev/null", "w");

	fputs("buffered", file);
	block = file;
}

__attribute__((constructor)) static void by_constructor()
{
	if (getenv("LEAK_EARLY"))
		block = malloc(77);
}

int main(int argc, char **)
{
	use_runtimes();
	if (argc > 1) {
		by_malloc();
		by_string();
		by_strdup();
		by_fopen();
	}
	return 0;
}
