/* calls-library.c - the shared library of calls.c or, with -DPLUGIN=NAME, a plugin for it. */
#ifndef PLUGIN
#define LIBRARY
#endif
#include "t/subjects/calls-library.h"
#include "t/subjects/subject.h"

#include <stdarg.h>

#ifdef PLUGIN

void plugin_absent(void);

FRAME static void PLUGIN(void)
{
	for (int i = 0; i < 10; i++)
		library_leaf();
}

FRAME __attribute__((constructor)) static void plugin_begin(void)
{
	library_leaf();
}

FRAME void plugin_run(void)
{
	PLUGIN();
#ifdef LAZY
	if (getpid() == 0)
		plugin_absent();
#endif
}

#else

static volatile long sink;

FRAME void library_leaf(void)
{
	sink++;
}

FRAME void library_work(int leaves)
{
	for (int i = 0; i < leaves; i++)
		library_leaf();
}

FRAME wide library_add_wide(wide a, wide b, wide c)
{
	return a + b + c;
}

FRAME double library_many(int a, int b, int c, int d, int e, int f, int g, double h, double i, double j,
			  double k, double l, double m, double n, double o, double p)
{
	const double digits[] = { b - a, c, d, e, f, g, h, i, j, k, l, m, n, o, p };
	double number = 0;

	for (size_t at = 0; at < sizeof(digits) / sizeof(*digits); at++)
		number = 10 * number + digits[at];
	return number;
}

FRAME double library_sum(int count, ...)
{
	va_list args;
	double sum = 0;

	va_start(args, count);
	while (count--)
		sum += va_arg(args, double);
	va_end(args);
	return sum;
}

__asm__(".symver old_version, library_versioned@OLD; .symver new_version, library_versioned@@NEW");

int old_version(void)
{
	return 1;
}

int new_version(void)
{
	return 2;
}

static int choice(void)
{
	return 10;
}

__attribute__((used)) static int (*choose(void))(void)
{
	return choice;
}

int library_chosen(void) __attribute__((ifunc("choose")));

int plain(void)
{
	return 100;
}

int library_alias(void) __attribute__((alias("plain")));

FRAME void library_pointed(void)
{
	sink++;
}

static void (*volatile replaceable)(void) = library_pointed;

FRAME void (*library_call_pointed(void))(void)
{
	void (*volatile pointer)(void) = library_pointed;

	replaceable();
	return replaceable == pointer ? pointer : NULL;
}

#endif
