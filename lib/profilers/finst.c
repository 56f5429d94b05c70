#include "lib/profilers/finst.h"

#include "lib/profilers/profiler.h"

uint64_t finst_mark(void)
{
	return 0;
}

void finst_jump(uint64_t mark)
{
	(void)mark;
}

static bool start(void)
{
	return false;
}

const struct profiler finst_profiler = { .start = start };
