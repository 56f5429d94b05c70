/* exports.h - how a function of the library becomes a hook.
 *
 * Hooks come in groups: `core` for those that every run needs, and one for each mode that has any, named
 * after its member of struct options. The code of all hooks is in libipp-core.so, but that exports only the
 * names of `core`. Each other group has a small library, libipp-GROUP.so, which the launcher preloads only
 * for that mode. libipp.so has the code and all the names, for those who set LD_PRELOAD by hand.
 *
 * An exported name, or export, is one jump through a pointer. That pointer leads to the next definition, with
 * all registers and the stack as they were, unless exports_enable() has pointed it at the hook. So a hook
 * runs only after the start, only if its group is in use, and only in front of the function that it expects.
 */
#ifndef LIB_LOADER_EXPORTS_H
#define LIB_LOADER_EXPORTS_H

#include "lib/process/next.h"

struct hook {
	const char *group, *name;
	void *function;
	const char *alias_of, *twin;
	bool may_come_later;
};

/* lib/build.mk finds the groups by the uses of these macros, and the names by the symbols that they define.
 */
#define EXPORTS_HOOK_(group, name, ...)                                                     \
	static const struct hook hook_in_##group##_##name __asm__("hook." #group "." #name) \
		__attribute__((used, section("ipp_hooks"), aligned(8))) = { #group, #name, __VA_ARGS__ }

/* Makes hook_NAME() the hook on NAME(), which a header has declared with the same type. */
#define HOOK(group, name)                                                                               \
	_Static_assert(__builtin_types_compatible_p(__typeof__(name), __typeof__(hook_##name)), #name); \
	HOOK_WITH(group, name, hook_##name)

/* Makes any function the hook on NAME(). */
#define HOOK_WITH(group, name, hook) EXPORTS_HOOK_(group, name, .function = (void *)(hook))

/* For another name that libc gives to the function `primary`. It is left alone if the two names lead to
 * different functions, since a wrapper of `primary` then uses it to reach libc. */
#define HOOK_ALIAS(group, name, primary) \
	EXPORTS_HOOK_(group, name, .function = (void *)hook_##primary, .alias_of = #primary)

/* For a variadic function whose hook calls `other`, which takes a va_list. It is left alone if another object
 * defines that, since a wrapper would lose its calls. */
#define HOOK_BY_TWIN(group, name, other) \
	EXPORTS_HOOK_(group, name, .function = (void *)hook_##name, .twin = #other)

/* For a function that may come with a plugin. The hook is enabled even if there is no next definition, and
 * has to find one with plugins_look_up(). */
#define HOOK_FOR_PLUGINS(group, name, hook) \
	EXPORTS_HOOK_(group, name, .function = (void *)(hook), .may_come_later = true)

/* Like NEXT_NAMED(), but for a hook that stands in front of other groups' hooks. Only one group can use it.
 */
#define EXPORTS_BEHIND(name)                                                                            \
	({                                                                                              \
		static struct next_slot behind __attribute__((section("ipp_behind"))) = { NULL, name }; \
		__asm__("" : "+m"(behind.address));                                                     \
		behind.address;                                                                         \
	})

/* The five functions below are for the start, in this order. */

/* Points every export at its next definition. Returns false, and does nothing, if another copy of the library
 * comes before this one. */
bool exports_start(void);

/* Where the calls of an export go at present. A hook can thus stand in front of another group's. */
void *exports_target(const char *name);

/* Makes each EXPORTS_BEHIND() what exports_target() gives now. */
void exports_note_behind(void);

/* Enables a group's hooks. `mode` is the option that warnings are to name. With NULL, functions that only
 * have the name of a hook draw no warning. */
void exports_enable(const char *group, const char *mode);

/* Hides the exports that lead nowhere; see withdraw.c. */
void exports_withdraw_idle(void);

/* Whether an object that comes before the library in the search order defines `name`, and so gets its
 * calls. */
bool exports_are_preempted(const char *name);

/* Whether one of the library's objects exports `name`. */
bool exports_have(const char *name);

/* The hook to which the export of this name leads, or NULL. */
const struct hook *exports_enabled_hook(const char *name);

/* Whether `address` lies in the code or the headers of one of the library's objects. Signal-safe. */
bool exports_own_address(uintptr_t address);

/* The rest is shared by exports.c and withdraw.c only. */
struct exported {
	void *target;
	const char *name;
};

/* One of the library's objects. Its code lies between `start` and `end`. */
struct export_object {
	uintptr_t start, end;
	struct exported *table;
	const struct link_map *map;
	bool follows_stranger; /* an object of the host's lies between it and the first */
};

extern HIDDEN struct export_object exports_objects[];
extern HIDDEN unsigned exports_object_count;

/* Whether there is an export of this name, and it has neither a hook nor a next definition to go to. */
bool exports_is_idle(const char *name);

#endif
