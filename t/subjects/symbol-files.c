/* Allocates 701 bytes in two levels of inlined functions, and 702 bytes in one, inside a local function.
 * The unlikely branch splits the inlined code into several ranges. */
#include <stdlib.h>

static void *volatile kept;

static inline __attribute__((always_inline)) void inner(int count)
{
	if (__builtin_expect(count > 0, 0))
		kept = malloc(701);
}

static inline __attribute__((always_inline)) void outer(int count)
{
	inner(count);
	kept = malloc(702);
}

static __attribute__((noinline)) void hidden(int count)
{
	kept = NULL; /* without it gcc writes an empty range at offset 0, which ends a list in DWARF 4 */
	outer(count);
	kept = NULL;
}

int main(int argc, char **argv)
{
	hidden(argc);
	return !argv;
}
