/* count_slots.c - points the GOT slots of the functions that --count names at stubs, in every loaded object.
 * All state here is guarded by the lock that dl_iterate_phdr() holds, which also keeps objects mapped. */
#include "lib/base/sys.h"
#include "lib/loader/slots.h"
#include "lib/modes/calls/count.h"
#include "lib/modes/calls/count_names.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

#include <string.h>

struct patched_object {
	struct slots_object *slots;
	bool is_untouched, has_new_counts; /* is_untouched: its code has not run yet */
};

static bool has_started;
static unsigned long long loads_seen;
static uint32_t matched_patterns;
static struct text_list unseen, unseen_in_libc, late;
static struct image program;

/* The calls of these functions are the only sign of a new object that does not call __gmon_start__. */
static unsigned loader_actions(const char *name)
{
	if (!strcmp(name, "dlopen"))
		return STUB_BEFORE_LOAD | STUB_AFTER_LOAD;
	return !strcmp(name, "dlsym") || !strcmp(name, "dlvsym") || !strcmp(name, "dlclose") ? STUB_AFTER_LOAD
											     : 0;
}

static bool is_function(const ElfW(Sym) * symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC || ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}

/* Points one slot at a stub. A slot that is not bound yet leads back into the object's own PLT, and the
 * loader would overwrite it at the first call. So its relocation is changed to fill the stub's entry of
 * count_targets instead. Scopes, versions and IFUNCs thus remain the loader's business. */
static void redirect(struct patched_object *object, const struct import *import, _Atomic uintptr_t *slot,
		     unsigned actions)
{
	uintptr_t target = *slot;
	bool may_be_unbound = slots_may_be_unbound(object->slots, import, target);
	uint32_t stub = count_stub(import->name, may_be_unbound ? (uintptr_t)slot : target, actions);

	if (stub == NO_STUB) {
		log_warning(
			"--count misses calls from %s and maybe others: it has room for %d functions, and "
			"needs memory for them",
			object->slots->name, ARCH_STUBS - 1);
		return;
	}
	if (!slots_make_writable(object->slots, (uintptr_t)slot) ||
	    (may_be_unbound && !slots_make_writable(object->slots, (uintptr_t)import->relocation)))
		return;
	count_targets[stub] = target;
	if (may_be_unbound)
		import->relocation->r_offset = (uintptr_t)&count_targets[stub] - object->slots->image.bias;
	*slot = count_stub_address(stub);
	object->has_new_counts |= actions & STUB_COUNTS;
}

/* Whether a function pointer in an object's data is to be redirected too. With --count-got, code may compare
 * the address in its GOT with such a pointer, so both must change. A variable that the host may have set
 * since it was loaded is left alone. */
static bool follows_got(const struct patched_object *object, const struct import *import,
			const _Atomic uintptr_t *slot)
{
	const ElfW(Phdr) *segment = image_segment(&object->slots->image, PT_LOAD, PF_W, (uintptr_t)slot);

	return process.options.count_got && segment &&
	       (object->is_untouched ||
		(uintptr_t)slot - object->slots->relro.start < object->slots->relro.size ||
		(import->symbol->st_shndx != SHN_UNDEF &&
		 *slot == object->slots->image.bias + import->symbol->st_value));
}

/* Notes a call that only --count-got would see. Every process has a few of those in libc and in its start
 * files. They go on a list of their own, so that they neither make every process warn nor crowd out the
 * host's. */
static void note_unseen(const struct patched_object *object, const struct import *import)
{
	bool is_usual =
		text_starts_with(import->name, "__") || text_starts_with(object->slots->name, "libc.so");
	char item[160], qualified[100];
	struct text text = TEXT_IN(item), name = TEXT_IN(qualified);

	text_format(&text, "%.*s from %s", (int)sizeof(qualified),
		    count_qualified_name(import->name, &name) ? qualified : import->name,
		    object->slots->name);
	text_list_add(is_usual ? &unseen_in_libc : &unseen, item);
}

static void patch_import(const struct import *import, void *argument)
{
	struct patched_object *object = argument;
	const struct option_list *patterns = &process.options.counted;
	_Atomic uintptr_t *slot = (void *)(object->slots->image.bias + import->relocation->r_offset);

	if ((!import->is_for_plt && !is_function(import->symbol)) ||
	    (import->symbol->st_other & ARCH_ODD_CALLS) || import->is_copy ||
	    (import->is_data && (import->relocation->r_addend || !follows_got(object, import, slot))))
		return;

	uint32_t matches = count_match(patterns->items, patterns->count, import->name);
	unsigned actions = (matches ? STUB_COUNTS : 0) | loader_actions(import->name);

	/* A slot that was redirected before holds a stub, or its relocation has left the object. */
	if (!actions || !image_readable(&object->slots->image, (uintptr_t)slot) || !*slot ||
	    count_stub_at(*slot) != NO_STUB)
		return;
	matched_patterns |= matches;
	/* The executable takes the addresses of its own functions without any slot, so a slot that holds one
	 * must keep it. Without PIE this includes its PLT entries, where the calls are counted anyway. */
	if (!import->is_for_plt && image_readable(&program, *slot))
		return;
	if (import->is_for_plt || (matches && process.options.count_got))
		redirect(object, import, slot, actions);
	else if (matches)
		note_unseen(object, import);
}

static void patch_object(struct slots_object *slots, enum slots_occasion occasion)
{
	struct patched_object object = { slots, .is_untouched = occasion == SLOTS_AT_START };

	if (!program.segments) /* the loader lists it first */
		program = slots->image;
	dynamic_visit_imports(&slots->image, true, patch_import, &object);
	if (slots->error)
		log_warning("--count misses calls from %s, whose tables cannot be changed: %s", slots->name,
			    sys_error_text(slots->error));
	if (object.has_new_counts && slots_is_late(slots, occasion))
		text_list_add(&late, slots->name);
}

void count_slots_start(void)
{
	slots_visit_new(&loads_seen, SLOTS_AT_START, patch_object);
	has_started = true;
}

bool count_slots_catch_up(void)
{
	return slots_visit_new(&loads_seen, SLOTS_AFTERWARDS, patch_object);
}

void count_slots_object_loaded(void)
{
	if (has_started)
		slots_visit_new(&loads_seen, SLOTS_IN_GMON_START, patch_object);
}

void count_slots_review(void)
{
	const struct option_list *patterns = &process.options.counted;
	char unmatched[256];
	struct text text = TEXT_IN(unmatched);

	for (unsigned i = 0; i < patterns->count; i++) {
		if (matched_patterns >> i & 1)
			continue;
		text_add(&text, text.length ? ", " : "");
		text_add_word(&text, patterns->items[i]);
	}
	if (text.length && process_is_main())
		log_warning("--count: no function that %s or its libraries import matches %s",
			    text_base_name(process.argv0), unmatched);
	if (unseen.count ? process_is_main() || !process.forked : unseen_in_libc.count && process_is_main())
		log_warning("--count needs --count-got to see calls of %s",
			    unseen.count ? unseen.text : unseen_in_libc.text);
	if (late.count)
		log_warning("--count may lack the first calls from %s: it noticed their loading late",
			    late.text);
}
