#include "lib/core/real.h"

#include <errno.h>

struct real real;

void *real_look_up(void *scope, const char *name)
{
	void *function = dlsym(scope, name);

	if (!function) {
		dlerror();
		dlerror(); /* the second call frees the message */
	}
	return function;
}

void real_resolve(void)
{
	static bool begun;
	int saved_errno = errno;

	if (begun)
		return;
	begun = true;
#define RESOLVE(name) real.name = real_look_up(RTLD_NEXT, #name);
	REAL_FUNCTIONS(RESOLVE)
	RESOLVE(_exit)
	RESOLVE(abort)
	errno = saved_errno;
}
