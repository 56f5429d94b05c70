/* deep_plugins.c - the hooks on dlopen() and dlmopen(), and the slots of the plugins that bind past the
 * exports. */
#include "lib/loader/deep_plugins.h"

#include "lib/base/arch.h"
#include "lib/loader/exports.h"
#include "lib/loader/namesakes.h"
#include "lib/loader/redirect.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"
#include "lib/process/next.h"
#include "lib/process/process.h"

#include <dlfcn.h>
#include <string.h>

/* The loader's count of loads before a dlopen() with RTLD_DEEPBIND, or 0. */
static THREAD_LOCAL unsigned long long loads_before;

struct search {
	const char *name;
	const struct link_map *next;
};

/* Before 2.34, glibc has some functions in two of its libraries. */
static int is_other_definer(struct dl_phdr_info *info, size_t size, void *argument)
{
	const struct search *search = argument;
	struct image image = image_of(info);
	struct link_map map = lookup_object_of(&image);

	(void)size;
	return lookup_in(&map, search->name).object && map.l_ld != search->next->l_ld &&
	       !lookup_in(&map, LOOKUP_OWN_MARK).object &&
	       !(namesakes_is_glibc(info->dlpi_name) && namesakes_is_glibc(search->next->l_name));
}

/* The loader does not show the plugin's scope. So a slot that it has yet to bind is sure only if there is no
 * choice. */
static bool leads_to_next(const struct slots_object *object, const struct import *import, uintptr_t target)
{
	struct definition next = lookup_next(import->name);

	if (!next.object || !slots_may_be_unbound(object, import, target))
		return next.object && target == (uintptr_t)next.address;
	return !dl_iterate_phdr(is_other_definer, &(struct search){ import->name, next.object });
}

struct visit {
	struct slots_object *object;
	struct text_list missed;
	bool has_changed;
};

static void rebind(const struct import *import, void *argument)
{
	struct visit *visit = argument;
	struct slots_object *object = visit->object;
	_Atomic uintptr_t *slot = (void *)(object->image.bias + import->relocation->r_offset);
	const struct hook *hook = exports_have(import->name) ? exports_enabled_hook(import->name) : NULL;

	if (!hook || !image_readable(&object->image, (uintptr_t)slot) || !*slot || exports_own_address(*slot))
		return;

	void *export = lookup_first(import->name).address;
	/* An operator new that is missed is seen when it calls malloc(). */
	bool changes_figures = strcmp(hook->group, "core") != 0 && !text_starts_with(hook->name, "_Z");

	if (exports_own_address((uintptr_t) export) && leads_to_next(object, import, *slot) &&
	    slots_make_writable(object, (uintptr_t)slot)) {
		*slot = (uintptr_t) export;
		visit->has_changed |= changes_figures;
	} else if (changes_figures) {
		text_list_add(&visit->missed, import->name);
	}
}

static void rebind_object(struct slots_object *object, enum slots_occasion occasion)
{
	struct visit visit = { .object = object };

	/* One that would have been noticed in time is another thread's, after a dlopen() that has loaded
	 * nothing. */
	if (occasion == SLOTS_AFTERWARDS && !slots_is_late(object, SLOTS_IN_GMON_START) &&
	    exports_own_address((uintptr_t)lookup_first("__gmon_start__").address))
		return;
	dynamic_visit_imports(&object->image, true, rebind, &visit);
	if (visit.missed.count)
		log_warning("%s was loaded with RTLD_DEEPBIND and may use other functions than the program, "
			    "so its calls of "
			    "these are not recorded: %s",
			    object->name, visit.missed.text);
	if (visit.has_changed && slots_is_late(object, occasion))
		log_warning("%s was loaded with RTLD_DEEPBIND and noticed late, so some of its calls may not "
			    "be recorded",
			    object->name);
}

void deep_plugins_rebind(enum slots_occasion occasion)
{
	unsigned long long loads_seen = loads_before;

	loads_before = 0;
	if (loads_seen)
		slots_visit_new(&loads_seen, occasion, rebind_object);
}

static int read_loads(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)size, (void)unused;
	loads_before = info->dlpi_adds;
	return 1;
}

static void note_load(uintptr_t flags)
{
	if (!process.profiled)
		return;
	deep_plugins_rebind(SLOTS_AFTERWARDS);
	redirect_note_load();
	if (flags & RTLD_DEEPBIND)
		dl_iterate_phdr(read_loads, NULL);
}

/* Both functions search the run path of the object that calls them, so their hooks must leave no frame. */
static USED void *before_dlopen(struct forwarded_call *call)
{
	note_load(call->arguments[1]);
	return NEXT_NAMED("dlopen");
}
ARCH_FORWARDER(hook_dlopen, before_dlopen);
HOOK_WITH(core, dlopen, hook_dlopen);

static USED void *before_dlmopen(struct forwarded_call *call)
{
	if ((Lmid_t)call->arguments[0] == LM_ID_BASE)
		note_load(call->arguments[2]);
	else
		log_warning("what the program loads with dlmopen has a libc of its own, so its allocations "
			    "and descriptors are not recorded, nor its I/O");
	return NEXT_NAMED("dlmopen");
}
ARCH_FORWARDER(hook_dlmopen, before_dlmopen);
HOOK_WITH(heap, dlmopen, hook_dlmopen);
HOOK_WITH(descriptors, dlmopen, hook_dlmopen);
HOOK_WITH(io, dlmopen, hook_dlmopen);
