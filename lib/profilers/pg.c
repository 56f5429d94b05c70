#include "lib/profilers/profiler.h"

static bool start(void)
{
	return false;
}

const struct profiler pg_profiler = { .start = start };
