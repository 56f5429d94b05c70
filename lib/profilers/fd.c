#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler fd_profiler = { .start = start };
