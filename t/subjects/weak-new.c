/* weak-new.c - a C program that uses operator new if a weak reference finds one. With an argument, it also
 * does so while that plugin is loaded, and again after closing it. */
#include <dlfcn.h>
#include <stdlib.h>

extern void *_Znwm(size_t size) __attribute__((weak));

static void *volatile kept;

int main(int argc, char **argv)
{
	void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;

	kept = _Znwm ? _Znwm(8) : malloc(8);
	if (plugin)
		dlclose(plugin);
	kept = _Znwm ? _Znwm(8) : malloc(8);
	return !kept || (argc > 1 && !plugin);
}
