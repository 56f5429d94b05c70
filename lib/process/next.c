#include "lib/process/next.h"

#include <errno.h>
#include <link.h>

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

bool real_look_up_all(const char *const *names, void *_Atomic *definitions, size_t count)
{
	int saved_errno = errno;
	bool all_found = true;

	for (size_t i = 0; i < count; i++) {
		definitions[i] = real_look_up(RTLD_NEXT, names[i]);
		all_found &= definitions[i] != NULL;
	}
	errno = saved_errno;
	return all_found;
}

static void *look_up_in(const char *path, const char *name)
{
	void *object = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	void *function = object ? real_look_up(object, name) : NULL;
	Dl_info found, own;

	if (object)
		real.dlclose(object);
	if (function && dladdr(function, &found) && dladdr(&real, &own) && found.dli_fbase == own.dli_fbase)
		return NULL;
	return function;
}

/* After a tail call, or a call through libffi, the caller's object says nothing; any definition is then the
 * best guess. */
void *real_look_up_for(const void *caller, const char *name)
{
	void *function = real_look_up(RTLD_NEXT, name);
	Dl_info info;

	if (!function && dladdr(caller, &info) && info.dli_fname)
		function = look_up_in(info.dli_fname, name);
	for (const struct link_map *map = _r_debug.r_map; map && !function; map = map->l_next)
		function = look_up_in(map->l_name, name);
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
