/* fast-clock.c - linked into a copy of the library, whose process then ages CLOCK_SPEED times as fast. */
#include "lib/base/base.h"

#include <stdlib.h>

uint64_t __real_process_age_ns(void);
uint64_t __wrap_process_age_ns(void);

uint64_t __wrap_process_age_ns(void)
{
	static uint64_t speed;

	if (!speed)
		speed = strtoull(getenv("CLOCK_SPEED") ?: "1", NULL, 10);
	return __real_process_age_ns() * speed;
}
