#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler throws_profiler = { .start = start };
