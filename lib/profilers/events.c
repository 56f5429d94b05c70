#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler events_profiler = { .start = start };
