/* exports.c - decides where each exported name leads. */
#include "lib/loader/exports.h"

#include "lib/base/arch.h"
#include "lib/loader/namesakes.h"
#include "lib/loader/plugins.h"
#include "lib/options/modes.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"

#include <errno.h>
#include <string.h>

#define RESOLVER "ipp_resolve_export"

enum { MAX_OBJECTS = MODE_COUNT + 4 };

/* The linker defines the bounds of the section. */
extern HIDDEN const struct hook __start_ipp_hooks[], __stop_ipp_hooks[];
extern HIDDEN struct next_slot __start_ipp_behind[], __stop_ipp_behind[];

struct export_object exports_objects[MAX_OBJECTS];
unsigned exports_object_count;

#define FOR_EACH_EXPORT(each)                                            \
	for (struct export_object *object_ = exports_objects;            \
	     object_ < exports_objects + exports_object_count;           \
	     object_++) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
		for (struct exported *each = object_->table; each->name; each++)

static long fail(void)
{
	errno = ENOSYS;
	return -1;
}

static const struct link_map *object_with(const struct exported *wanted)
{
	const struct link_map *map = NULL;

	while ((map = lookup_object_after(map)))
		for (const struct exported *entry = lookup_in(map, LOOKUP_OWN_MARK).address;
		     entry && entry->name; entry++)
			if (entry == wanted)
				return map;
	return NULL;
}

/* Finds the way for a call of an export that has no target: before the start, or through a reference that
 * exports_withdraw_idle() could not change. */
static USED void *resolve(struct forwarded_call *call)
{
	const struct exported *entry = (const struct exported *)call->scratch;

	return lookup_past(object_with(entry), entry->name).address ?: plugins_look_up(entry->name, call->caller.pc) ?: (void *)fail;
}

ARCH_FORWARDER(resolve_export, resolve);
__asm__(".globl " RESOLVER "; .set " RESOLVER ", resolve_export");

bool exports_start(void)
{
	if (lookup_first(RESOLVER).address != (void *)resolve_export)
		return false;

	bool follows_stranger = false;

	for (const struct link_map *map = NULL; (map = lookup_object_after(map));) {
		struct exported *table = lookup_in(map, LOOKUP_OWN_MARK).address;

		follows_stranger |= !table && exports_object_count;
		if (table && exports_object_count < MAX_OBJECTS)
			exports_objects[exports_object_count++] =
				(struct export_object){ map->l_addr, (uintptr_t)map->l_ld, table, map,
							follows_stranger };
	}
	FOR_EACH_EXPORT(entry) {
		struct definition next = lookup_past(object_->map, entry->name);

		if (next.is_function)
			entry->target = next.address;
	}
	return true;
}

/* Whether this is an export of `name` that stands in front of the function which the hook calls. One that
 * comes after a wrapper of the host's is reached from that wrapper, and must not lead back to it. */
static bool can_lead_to_hook(const struct export_object *object, const struct exported *entry,
			     const char *name)
{
	return *entry->name == *name && !strcmp(entry->name, name) &&
	       (!object->follows_stranger ||
		lookup_past(object->map, name).object == lookup_next(name).object);
}

static struct exported *find(const char *name)
{
	FOR_EACH_EXPORT(entry) {
		if (can_lead_to_hook(object_, entry, name))
			return entry;
	}
	return NULL;
}

bool exports_have(const char *name)
{
	for (unsigned i = 0; i < exports_object_count; i++)
		if (lookup_in(exports_objects[i].map, name).is_function)
			return true;
	return false;
}

void *exports_target(const char *name)
{
	const struct exported *entry = find(name);

	return entry ? entry->target : NULL;
}

void exports_note_behind(void)
{
	for (struct next_slot *slot = __start_ipp_behind; slot < __stop_ipp_behind; slot++)
		slot->address = exports_target(slot->name);
}

/* Two groups may have one name, and either's library may come first. */
static void set_target(const struct hook *hook)
{
	FOR_EACH_EXPORT(entry) {
		if (can_lead_to_hook(object_, entry, hook->name))
			entry->target = hook->function;
	}
}

void exports_enable(const char *group, const char *mode)
{
	char names[256];
	struct text strangers = TEXT_IN(names);
	bool is_preloaded = true;

	for (const struct hook *hook = __start_ipp_hooks; hook < __stop_ipp_hooks; hook++) {
		if (strcmp(hook->group, group) != 0)
			continue;

		struct definition next = lookup_next(hook->name);

		is_preloaded &= find(hook->name) != NULL;
		if (next.object ? !next.is_function : !hook->may_come_later)
			continue;
		if (hook->alias_of && lookup_next(hook->alias_of).address != next.address)
			continue;
		if (hook->twin && lookup_next(hook->twin).object != next.object)
			continue;
		if (!next.object || namesakes_is_the_usual(hook->name, next.object))
			set_target(hook);
		else
			namesakes_add(&strangers, hook->name, next.object);
	}
	namesakes_report(&strangers, mode);
	if (!is_preloaded)
		log_warning("%s misses calls, since LD_PRELOAD lacks libipp-%s.so or has it too late: start "
			    "the program with "
			    "ipp, or preload libipp.so",
			    mode ?: "ipp", group);
}

bool exports_are_preempted(const char *name)
{
	struct definition first = lookup_first(name);

	return first.object && !exports_own_address((uintptr_t)first.address) &&
	       first.address != lookup_next(name).address;
}

bool exports_own_address(uintptr_t address)
{
	for (unsigned i = 0; i < exports_object_count; i++)
		if (address >= exports_objects[i].start && address < exports_objects[i].end)
			return true;
	return false;
}

const struct hook *exports_enabled_hook(const char *name)
{
	const void *target = exports_target(name);

	for (const struct hook *hook = __start_ipp_hooks; hook < __stop_ipp_hooks; hook++)
		if (hook->function == target && !strcmp(hook->name, name))
			return hook;
	return NULL;
}

/* A target that has never been set lies within the export itself. */
bool exports_is_idle(const char *name)
{
	return exports_own_address((uintptr_t)exports_target(name)) && !exports_enabled_hook(name);
}
