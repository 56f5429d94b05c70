/* mpi.c - the profiler behind --mpi. */
#include "lib/record/profiler.h"

struct profiler mpi_profiler;
