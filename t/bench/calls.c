/* calls.c - makes as many calls of small functions as its argument says. With -DLIBRARY: those functions. */
#include <stdlib.h>

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define ALL(X) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4)

#define DECLARE(n) unsigned step##n(unsigned x);
ALL(DECLARE)

#if defined(LIBRARY) || defined(WHOLE)
#define DEFINE(n)                                              \
	__attribute__((noinline)) unsigned step##n(unsigned x) \
	{                                                      \
		__asm__ volatile("" : "+r"(x));                \
		return x + (n);                                \
	}
ALL(DEFINE)
#endif

#ifndef LIBRARY
#define CALL(n) x = step##n(x);

int main(int argc, char **argv)
{
	unsigned x = 0;

	for (long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0; calls > 0; calls -= 32) {
		ALL(CALL)
	}
	return x == 1;
}
#endif
