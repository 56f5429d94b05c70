#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler script_profiler = { .start = start };
