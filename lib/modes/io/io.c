/* io.c - the profiler behind --io. */
#include "lib/record/profiler.h"

struct profiler io_profiler;
