/* memory-faults.c - linked into a copy of the library, around every function through which it asks for
 * memory. FAIL_FROM=N and FAIL_TO=M make requests N to M fail. The file "failed" shows that one did. */
#include "lib/base/sys.h"

#include <stdlib.h>

static _Atomic long requests;

static long setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : 0;
}

static bool fails(void)
{
	long number = ++requests;

	if (number < setting("FAIL_FROM") || number > setting("FAIL_TO"))
		return false;
	SYS(mknodat, AT_FDCWD, "failed", S_IFREG | 0600, 0);
	return true;
}

#define WRAP(name)                                           \
	void *__real_##name(size_t size);                    \
	void *__wrap_##name(size_t size);                    \
	void *__wrap_##name(size_t size)                     \
	{                                                    \
		return fails() ? NULL : __real_##name(size); \
	}

WRAP(pages_map)
WRAP(pages_map_dense)
WRAP(pages_map_sparse)
WRAP(arena_take)
WRAP(arena_take_sparse)
