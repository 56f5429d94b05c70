/* gprof_hooks.c - the hooks on glibc's own profiler, which a program that was built with -pg starts.
 *
 * glibc installs its SIGPROF handler without passing the hook on sigaction(). That handler would take ipp's
 * timer signals and count them, so it is adopted as the host's. Under ipp -pg, glibc's profiler is never
 * started: ipp gets the calls of mcount, so gmon.out would have none. */
#include "lib/loader/exports.h"
#include "lib/modes/calls/arc_hooks.h"
#include "lib/process/next.h"
#include "lib/record/profiler.h"
#include "lib/signals/signals.h"

#include <sys/gmon.h>
#include <sys/profil.h>
#include <unistd.h>

void moncontrol(int on); /* glibc declares it in no header */

/* Under ipp -pg, switches ipp's counting on or off in place of glibc's, and returns true. */
static bool take_over(bool counting)
{
	if (pg_profiler.is_on)
		pg_is_counting = counting;
	return pg_profiler.is_on;
}

static void hook___monstartup(unsigned long low, unsigned long high)
{
	if (take_over(true))
		return;
	NEXT(__monstartup)(low, high);
	signals_adopt(SIGPROF);
}
HOOK(core, __monstartup);
HOOK_ALIAS(core, monstartup, __monstartup);

static void hook_moncontrol(int on)
{
	if (take_over(on))
		return;
	NEXT(moncontrol)(on);
	signals_adopt(SIGPROF);
}
HOOK(core, moncontrol);

/* glibc's would write gmon.out. */
static void hook__mcleanup(void)
{
}
HOOK(pg, _mcleanup);

static int hook_profil(unsigned short *buffer, size_t size, size_t offset, unsigned scale)
{
	int rc = NEXT(profil)(buffer, size, offset, scale);

	signals_adopt(SIGPROF);
	return rc;
}
HOOK(core, profil);

static int hook_sprofil(struct prof *regions, int count, struct timeval *period, unsigned flags)
{
	int rc = NEXT(sprofil)(regions, count, period, flags);

	signals_adopt(SIGPROF);
	return rc;
}
HOOK(core, sprofil);
