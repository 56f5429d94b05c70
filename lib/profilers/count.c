#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler count_profiler = { .start = start };
