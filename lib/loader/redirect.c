/* redirect.c - points GOT slots at hooks. */
#include "lib/loader/redirect.h"

#include "lib/base/arch.h"
#include "lib/loader/exports.h"
#include "lib/loader/namesakes.h"
#include "lib/loader/plugins.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"

#include <string.h>

enum { MAX_SEARCHED_BYTES = 8 << 20 }; /* of code, for each slot */

static struct redirect_set *first;

static uint64_t letter_bit(char letter)
{
	return UINT64_C(1) << (unsigned char)letter % 64;
}

/* Large C++ libraries have hundreds of thousands of imports, which this turns away. */
static bool may_be_in_set(const struct redirect_set *set, const char *name)
{
	return set->may_hold ? set->may_hold(name)
			     : *name && (set->letters[0] & letter_bit(name[0])) &&
				       (set->letters[1] & letter_bit(name[1]));
}

static void add(struct redirect_set *set)
{
	char names[256];
	struct text strangers = TEXT_IN(names);

	for (struct redirect *item = set->items; item < set->items + set->count; item++) {
		struct definition next = lookup_first(item->name);

		set->letters[0] |= letter_bit(item->name[0]);
		set->letters[1] |= letter_bit(item->name[1]);
		item->next = next.address;
		item->comes_later = !next.object;
		item->is_wanted = next.object ? next.is_function : !set->is_of_libc;
		if (item->is_wanted && set->is_of_libc && !namesakes_is_the_usual(item->name, next.object)) {
			item->is_wanted = false;
			namesakes_add(&strangers, item->name, next.object);
		}
	}
	namesakes_report(&strangers, set->mode);
	set->next = first;
	first = set;
}

/* A plugin that does not call __gmon_start__ is found at the dlsym() that follows its dlopen(). dlsym() acts
 * for the object that calls it, so its hook must leave no frame. */
static USED void *before_dlsym(struct forwarded_call *call);
ARCH_FORWARDER(redirected_dlsym, before_dlsym);

static struct redirect looking_up = { "dlsym", .hook = (void *)redirected_dlsym };
static THREAD_LOCAL bool has_loaded;

void redirect_note_load(void)
{
	has_loaded = true;
}

static void *before_dlsym(struct forwarded_call *call)
{
	(void)call;
	if (has_loaded)
		redirect_new_objects(SLOTS_AFTERWARDS);
	has_loaded = false;
	return looking_up.next;
}

void redirect_add(struct redirect_set *set)
{
	static struct redirect_set loader_set = { &looking_up, 1, .is_of_libc = true };

	if (set->mode && !looking_up.next)
		add(&loader_set);
	add(set);
}

static bool is_only_called(const struct image *image, uintptr_t slot)
{
	for (const ElfW(Phdr) *s = image->segments; s < image->segments + image->segment_count; s++)
		if (s->p_type == PT_LOAD && (s->p_flags & PF_X) &&
		    !((s->p_flags & PF_R) && s->p_filesz <= MAX_SEARCHED_BYTES &&
		      arch_only_calls_through(slot, image->bias + s->p_vaddr, s->p_filesz)))
			return false;
	return true;
}

/* Whether the slot leads to the function that the hook would call. It does not if another library has
 * redirected it, or if a plugin under RTLD_DEEPBIND has a definition of its own. */
static bool leads_to_next(const struct slots_object *object, const struct import *import,
			  const struct redirect *item, uintptr_t target)
{
	if (!item->next)
		return target && !exports_own_address(target);
	if (!slots_may_be_unbound(object, import, target))
		return target == (uintptr_t)item->next;
	return import->symbol->st_shndx == SHN_UNDEF || image_readable(&object->image, (uintptr_t)item->next);
}

struct visit {
	struct slots_object *object;
	struct redirect_set *set;
	enum slots_occasion occasion;
	bool has_changed;
};

static bool takes_any_version(const struct slots_object *object, const struct import *import)
{
	const struct symbol_table table = dynamic_symbols(&object->image);

	return !dynamic_version(&object->image, &table, import->symbol).name;
}

/* Returns whether it is sure which definition the object gets. The loader must also keep that loaded although
 * it will never bind the slot. */
static bool settle_next(const struct visit *visit, const struct import *import, struct redirect *item,
			uintptr_t target)
{
	const struct slots_object *object = visit->object;
	bool is_unbound = slots_may_be_unbound(object, import, target);

	if (is_unbound ? visit->occasion == SLOTS_AT_START && !item->comes_later &&
				 takes_any_version(object, import)
		       : !item->comes_later || (target && target == (uintptr_t)item->next))
		return true;

	void *only =
		plugins_look_up_only(item->name, is_unbound && item->comes_later ? &object->image : NULL);

	item->next = only ?: item->next;
	if (!only && item->comes_later && visit->set->mode && plugins_look_up(item->name, 0))
		text_list_add(&visit->set->unsure, object->name);
	return only;
}

/* The host may have stored another function in a pointer of its own. */
static bool may_change(const struct redirect_set *set, const struct redirect *item, const struct image *image,
		       const struct import *import, const _Atomic uintptr_t *slot)
{
	if (import->is_for_plt)
		return true;
	if (set->is_of_libc)
		return set->mode && !import->is_data && is_only_called(image, (uintptr_t)slot);
	return !import->is_data || item->next ||
	       *slot == (uintptr_t)plugins_look_up(item->name, (uintptr_t)slot);
}

static void patch_import(const struct import *import, void *argument)
{
	struct visit *visit = argument;
	struct slots_object *object = visit->object;
	struct redirect_set *set = visit->set;
	struct redirect *item = set->items, *end = item + set->count;
	_Atomic uintptr_t *slot = (void *)(object->image.bias + import->relocation->r_offset);

	if (!may_be_in_set(set, import->name))
		return;
	while (item < end &&
	       (!item->is_wanted || *item->name != *import->name || strcmp(item->name, import->name) != 0))
		item++;
	/* --count moves the relocations of the slots that it has taken out of the object. */
	if (item == end || import->is_copy || !image_readable(&object->image, (uintptr_t)slot) ||
	    (set->is_seldom_called && !settle_next(visit, import, item, *slot)) ||
	    !leads_to_next(object, import, item, *slot))
		return;
	if (set->spares && set->spares(&object->image, item))
		return;
	if (!item->hook) {
		text_list_add(&set->unhooked, item->name);
	} else if (may_change(set, item, &object->image, import, slot) &&
		   slots_make_writable(object, (uintptr_t)slot)) {
		*slot = (uintptr_t)item->hook;
		visit->has_changed = true;
		if (visit->occasion == SLOTS_AT_START)
			item->witness = slot;
	} else {
		text_list_add(&set->unseen, object->name);
	}
}

static bool is_in_set(const char *name, const void *argument)
{
	const struct redirect_set *set = argument;

	if (set->may_hold || !may_be_in_set(set, name))
		return may_be_in_set(set, name);
	for (const struct redirect *item = set->items; item < set->items + set->count; item++)
		if (name[0] == item->name[0] && name[1] == item->name[1] && name[2] == item->name[2] &&
		    !strcmp(item->name, name))
			return true;
	return false;
}

static void patch_object(struct slots_object *object, enum slots_occasion occasion)
{
	for (struct redirect_set *set = first; set; set = set->next) {
		struct visit visit = { object, set, occasion, false };

		if (set->is_seldom_called && !dynamic_needs_any(&object->image, is_in_set, set))
			continue;
		dynamic_visit_imports(&object->image, true, patch_import, &visit);
		if (visit.has_changed && set->mode && slots_is_late(object, occasion))
			text_list_add(&set->late, object->name);
	}
}

void redirect_new_objects(enum slots_occasion occasion)
{
	static unsigned long long loads_seen;

	if (first)
		slots_visit_new(&loads_seen, occasion, patch_object);
}

void redirect_review(const struct redirect_set *set)
{
	struct text_list taken = { 0 };

	for (const struct redirect *item = set->items; item < set->items + set->count; item++)
		if (item->witness && !exports_own_address(*item->witness))
			text_list_add(&taken, item->name);
	if (taken.count)
		log_warning("%s lacks calls of %s, since another library, such as UCX, has redirected them",
			    set->mode, taken.text);
	if (set->unseen.count)
		log_warning(
			"%s lacks the calls that %s may make through function pointers or GOT slots that may "
			"serve as such, which it must not change",
			set->mode, set->unseen.text);
	if (set->unhooked.count)
		log_warning("%s cannot follow the program's calls of %s", set->mode, set->unhooked.text);
	if (set->unsure.count)
		log_warning("%s may lack calls from %s: it is not sure which library they go to", set->mode,
			    set->unsure.text);
	if (set->late.count)
		log_warning("%s may lack calls from %s: it noticed their loading late", set->mode,
			    set->late.text);
}
