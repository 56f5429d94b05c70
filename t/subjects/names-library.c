/* names-library.c - a library whose static function, HIDDEN, allocates SIZE bytes. It also has an IFUNC. */
#include <stdlib.h>

#ifndef HIDDEN
#define HIDDEN library_static
#define SIZE 2001
#endif

void library_entry(void);

static void *volatile block;

__attribute__((noinline)) static void HIDDEN(void)
{
	block = malloc(SIZE);
}

static void chosen_variant(void)
{
	HIDDEN();
	block = NULL;
}

__attribute__((used)) static void (*choose(void))(void)
{
	return chosen_variant;
}

static void dispatched(void) __attribute__((ifunc("choose")));

void library_entry(void)
{
	dispatched();
	block = NULL;
}
