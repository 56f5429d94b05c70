/* next.c - fills the slots of next.h with dlsym(). */
#include "lib/process/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

/* The linker defines the bounds of each section of slots. */
extern HIDDEN struct next_slot __start_ipp_next[], __stop_ipp_next[];
extern HIDDEN struct next_slot __start_ipp_optional[], __stop_ipp_optional[];

static bool are_resolved;

void *next_look_up(void *scope, const char *name)
{
	int saved_errno = errno;
	void *function = dlsym(scope, name);

	if (!function) {
		dlerror();
		dlerror(); /* the second call frees the message */
	}
	errno = saved_errno;
	return function;
}

/* Looks in the loaded object at `path` and in its dependencies. This library's own hook does not count. */
static void *look_up_in(const char *path, const char *name)
{
	void *object = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	void *function = object ? next_look_up(object, name) : NULL;
	Dl_info found, own;

	if (object)
		NEXT(dlclose)(object);
	if (function && dladdr(function, &found) && dladdr(&are_resolved, &own) &&
	    found.dli_fbase == own.dli_fbase)
		return NULL;
	return function;
}

/* The caller's own object is searched first. After a tail call, or a call through libffi, that object is the
 * wrong one, and a definition in any object is then the best guess. */
void *next_search(const char *name, const void *caller)
{
	int saved_errno = errno;
	void *function = next_look_up(RTLD_NEXT, name);
	Dl_info info;

	if (!function && dladdr(caller, &info) && info.dli_fname)
		function = look_up_in(info.dli_fname, name);
	for (const struct link_map *map = _r_debug.r_map; map && !function; map = map->l_next)
		function = look_up_in(map->l_name, name);
	errno = saved_errno;
	return function;
}

/* Fills the slots of NEXT(), once, before any look-up that may fail. A failing dlsym() allocates its message,
 * and an allocator may call a hook such as mmap() while it holds its lock. A dlsym() from that hook would
 * free the message, and so enter the allocator again. */
static void fill_required_slots(void)
{
	static volatile bool has_begun;

	if (has_begun)
		return;
	has_begun = true;
	for (struct next_slot *slot = __start_ipp_next; slot < __stop_ipp_next; slot++)
		next_address(slot);
}

void *next_fill_slot(struct next_slot *slot)
{
	/* dlsym() may allocate, and so come back here through a hook. The variable is volatile because glibc
	 * declares dlsym() a leaf function, which lets the compiler assume that it cannot. */
	static THREAD_LOCAL const struct next_slot *volatile being_filled;
	const struct next_slot *outer = being_filled;

	if (slot == outer || are_resolved)
		return NULL;
	fill_required_slots();
	being_filled = slot;
	slot->address = next_look_up(RTLD_NEXT, slot->name);
	being_filled = outer;
	return slot->address;
}

void next_resolve_all(void)
{
	fill_required_slots();
	for (struct next_slot *slot = __start_ipp_optional; slot < __stop_ipp_optional; slot++)
		next_address(slot);
	are_resolved = true;
}

bool next_is_missing(const char *name)
{
	for (const struct next_slot *slot = __start_ipp_optional; slot < __stop_ipp_optional; slot++)
		if (!slot->address && !strcmp(slot->name, name))
			return true;
	return false;
}
