/* gprof_hooks.c - the hooks on glibc's own profiler, which a program that was built with -pg starts.
 *
 * glibc installs its SIGPROF handler without passing the hook on sigaction(). That handler would take ipp's
 * timer signals and count them, so it is adopted as the host's. Under ipp -pg, glibc's profiler is never
 * started: ipp gets the calls of mcount, so gmon.out would have none. */
#include "lib/modes/calls/arc_hooks.h"
#include "lib/process/next.h"
#include "lib/record/profiler.h"
#include "lib/signals/signals.h"

#include <sys/gmon.h>
#include <unistd.h>

EXPORT void moncontrol(int on); /* glibc declares it in no header */

/* Under ipp -pg, switches ipp's counting on or off in place of glibc's, and returns true. */
static bool take_over(bool counting)
{
	if (pg_profiler.is_on)
		pg_is_counting = counting;
	return pg_profiler.is_on;
}

EXPORT void __monstartup(unsigned long low, unsigned long high)
{
	if (take_over(true))
		return;
	NEXT(__monstartup)(low, high);
	signals_adopt(SIGPROF);
}

EXPORT __typeof__(__monstartup) monstartup __attribute__((alias("__monstartup")));

EXPORT void moncontrol(int on)
{
	if (take_over(on))
		return;
	NEXT(moncontrol)(on);
	signals_adopt(SIGPROF);
}

EXPORT void _mcleanup(void)
{
	if (!pg_profiler.is_on)
		NEXT(_mcleanup)();
}

EXPORT int profil(unsigned short *buffer, size_t size, size_t offset, unsigned scale)
{
	int rc = NEXT(profil)(buffer, size, offset, scale);

	signals_adopt(SIGPROF);
	return rc;
}
