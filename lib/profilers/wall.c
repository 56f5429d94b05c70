#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler wall_profiler = { .start = start };
