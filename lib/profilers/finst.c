#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler finst_profiler = { .start = start };
