/* untraced.c - for a library that is linked without the trace. */
#include "lib/profilers/trace.h"

__attribute__((weak)) bool trace_is_on;

__attribute__((weak)) void trace_enter(struct thread *thread, uint32_t site, uint64_t ticks)
{
	(void)thread, (void)site, (void)ticks;
}

__attribute__((weak)) void trace_exit(struct thread *thread, uint32_t site, uint64_t ticks)
{
	(void)thread, (void)site, (void)ticks;
}
