/* gprof.c - a program built with -pg has glibc install a SIGPROF handler, which passes none of our hooks.
 * It would count our ticks and take them from us, so it is adopted as the host's. */
#include "lib/core/real.h"
#include "lib/signals/signals.h"

EXPORT void __monstartup(unsigned long low, unsigned long high)
{
	REAL(__monstartup)(low, high);
	signals_adopt(SIGPROF);
}

EXPORT void monstartup(unsigned long low, unsigned long high)
{
	__monstartup(low, high);
}

EXPORT void moncontrol(int on)
{
	REAL(moncontrol)(on);
	signals_adopt(SIGPROF);
}

EXPORT int profil(unsigned short *buffer, size_t size, size_t offset, unsigned scale)
{
	int rc = REAL(profil)(buffer, size, offset, scale);

	signals_adopt(SIGPROF);
	return rc;
}
