#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler regions_profiler = { .start = start };
