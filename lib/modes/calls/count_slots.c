/* count_slots.c - points the GOT slots of the functions that --count names at stubs, in every loaded object.
 * All state here is guarded by the lock that dl_iterate_phdr() holds, which also keeps objects mapped. */
#include "lib/base/sys.h"
#include "lib/loader/dynamic.h"
#include "lib/loader/find_object.h"
#include "lib/loader/objects.h"
#include "lib/modes/calls/count.h"
#include "lib/modes/calls/count_names.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define GMON_START "__gmon_start__"

enum occasion { AT_START, IN_GMON_START, AFTERWARDS };
enum { LISTED_NAMES = 4 };

/* Read-only pages of an object, which are made writable while it is being patched. */
struct protected_pages {
	uintptr_t start, size;
	int protection;
	bool is_writable;
};

struct patched_object {
	struct image image;
	const char *name;
	struct protected_pages relro, relocations;
	bool is_untouched, calls_gmon_start, has_new_counts; /* is_untouched: its code has not run yet */
};

/* The first few names of a list, for a warning. */
struct list {
	char text[320];
	size_t length;
	unsigned count;
};

static bool has_started;
static uintptr_t page_size;
static unsigned long long loads_seen;
static uint32_t matched_patterns;
static struct list unseen, unseen_in_libc, late;
static struct image program;

static void list_add(struct list *list, const char *function, const char *object_name)
{
	char item[160], qualified[100];
	struct text text = TEXT_IN(item), name = TEXT_IN(qualified);

	if (function)
		text_format(&text, "%.*s from ", (int)sizeof(qualified),
			    count_qualified_name(function, &name) ? qualified : function);
	text_add(&text, object_name);
	if (strstr(list->text, item) || list->count++ > LISTED_NAMES)
		return;
	text = (struct text){ list->text, sizeof(list->text), list->length, false };
	if (list->count > LISTED_NAMES)
		text_add(&text, " and more");
	else
		text_format(&text, "%s%s", list->length ? ", " : "", item);
	list->length = text.length;
}

static bool unprotect(struct protected_pages *pages, const char *object_name)
{
	long rc = pages->is_writable
			  ? 0
			  : SYS(mprotect, pages->start, pages->size, pages->protection | PROT_WRITE);

	if (rc < 0)
		log_warning("--count misses calls from %s, whose tables cannot be changed: %s", object_name,
			    sys_error_text((int)rc));
	return pages->is_writable = rc == 0;
}

static void protect_again(const struct protected_pages *pages)
{
	if (pages->is_writable)
		SYS(mprotect, pages->start, pages->size, pages->protection);
}

/* Makes `address` writable. Outside RELRO this changes the whole segment. Changing a part would split the
 * mapping, and the library finds an object's file in /proc by the bounds of that mapping. */
static bool make_writable(struct patched_object *object, uintptr_t address)
{
	const ElfW(Phdr) *segment = image_segment(&object->image, PT_LOAD, 0, address);
	struct protected_pages *pages = &object->relocations;

	if (address - object->relro.start < object->relro.size)
		return unprotect(&object->relro, object->name);
	if (!segment || (segment->p_flags & PF_W))
		return segment;
	if (!pages->is_writable) {
		uintptr_t start = object->image.bias + segment->p_vaddr;

		pages->start = start & -page_size;
		pages->size = round_up(start + segment->p_memsz, page_size) - pages->start;
		pages->protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
	}
	return unprotect(pages, object->name) && address - pages->start < pages->size;
}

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
	bool may_be_unbound = import->is_for_plt && image_readable(&object->image, target) &&
			      target != object->image.bias + import->symbol->st_value;
	uint32_t stub = count_stub(import->name, may_be_unbound ? (uintptr_t)slot : target, actions);

	if (stub == NO_STUB) {
		log_warning(
			"--count misses calls from %s and maybe others: it has room for %d functions, and "
			"needs memory for them",
			object->name, ARCH_STUBS - 1);
		return;
	}
	if (!make_writable(object, (uintptr_t)slot) ||
	    (may_be_unbound && !make_writable(object, (uintptr_t)import->relocation)))
		return;
	count_targets[stub] = target;
	if (may_be_unbound)
		import->relocation->r_offset = (uintptr_t)&count_targets[stub] - object->image.bias;
	*slot = count_stub_address(stub);
	object->has_new_counts |= actions & STUB_COUNTS;
}

/* Whether a function pointer in an object's data is to be redirected too. With --count-got, code may compare
 * the address in its GOT with such a pointer, so both must change. A variable that the host may have set
 * since it was loaded is left alone. */
static bool follows_got(const struct patched_object *object, const struct import *import,
			const _Atomic uintptr_t *slot)
{
	const ElfW(Phdr) *segment = image_segment(&object->image, PT_LOAD, PF_W, (uintptr_t)slot);

	return process.options.count_got && segment &&
	       (object->is_untouched || (uintptr_t)slot - object->relro.start < object->relro.size ||
		(import->symbol->st_shndx != SHN_UNDEF &&
		 *slot == object->image.bias + import->symbol->st_value));
}

/* Notes a call that only --count-got would see. Every process has a few of those in libc and in its start
 * files. They go on a list of their own, so that they neither make every process warn nor crowd out the
 * host's. */
static void note_unseen(const struct patched_object *object, const struct import *import)
{
	bool is_usual = text_starts_with(import->name, "__") || text_starts_with(object->name, "libc.so");

	list_add(is_usual ? &unseen_in_libc : &unseen, import->name, object->name);
}

static void patch_import(const struct import *import, void *argument)
{
	struct patched_object *object = argument;
	const struct option_list *patterns = &process.options.counted;
	_Atomic uintptr_t *slot = (void *)(object->image.bias + import->relocation->r_offset);

	object->calls_gmon_start |= !strcmp(import->name, GMON_START);
	if ((!import->is_for_plt && !is_function(import->symbol)) ||
	    (import->symbol->st_other & ARCH_ODD_CALLS) || import->is_copy ||
	    (import->is_data && (import->relocation->r_addend || !follows_got(object, import, slot))))
		return;

	uint32_t matches = count_match(patterns->items, patterns->count, import->name);
	unsigned actions = (matches ? STUB_COUNTS : 0) | loader_actions(import->name);

	/* A slot that was redirected before holds a stub, or its relocation has left the object. */
	if (!actions || !image_readable(&object->image, (uintptr_t)slot) || !*slot ||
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

static void patch_object(const struct image *image, const char *path, enum occasion occasion)
{
	struct patched_object object = { .image = *image,
					 .name = text_base_name(*path ? path : process.argv0) };
	const ElfW(Phdr) *relro = image_segment(image, PT_GNU_RELRO, 0, 0);

	if (relro) { /* the loader rounds both ends down */
		object.relro.start = (image->bias + relro->p_vaddr) & -page_size;
		object.relro.size =
			((image->bias + relro->p_vaddr + relro->p_memsz) & -page_size) - object.relro.start;
		object.relro.protection = PROT_READ;
	}
	object.is_untouched = occasion == AT_START;
	dynamic_visit_imports(image, true, patch_import, &object);
	protect_again(&object.relro);
	protect_again(&object.relocations);
	if (object.has_new_counts && occasion != AT_START &&
	    (occasion == AFTERWARDS || !object.calls_gmon_start))
		list_add(&late, NULL, object.name);
}

/* One pass over the loaded objects. `remaining` have yet to be visited, and the last `new_count` may be
 * new. */
struct scan {
	enum occasion occasion;
	unsigned long long remaining, new_count;
	bool is_complete;
};

static int count_object(struct dl_phdr_info *info, size_t size, void *argument)
{
	(void)info;
	(void)size;
	((struct scan *)argument)->remaining++;
	return 0;
}

/* The loader adds new objects at the end of its list, so only the last few need patching. */
static int visit_object(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct scan *scan = argument;
	struct image image = image_of(info);
	const ElfW(Phdr) *first = image_segment(&image, PT_LOAD, 0, 0);
	uintptr_t start = first ? image.bias + first->p_vaddr : 0;

	(void)size;
	if (!program.segments)
		program = image;
	if (scan->remaining-- > scan->new_count || !first || range_holds(&objects_own, start) ||
	    range_holds(&objects_loader, start))
		return 0;

	/* Another thread may still be relocating this object. It is safe to patch if _dl_find_object() knows
	 * it or, without that function, if this thread is itself inside the loader. */
	if (scan->occasion == AT_START ||
	    (find_object_is_exact() ? objects_cover(start) : scan->occasion == IN_GMON_START))
		patch_object(&image, info->dlpi_name, scan->occasion);
	else
		scan->is_complete = false;
	return 0;
}

/* An outer dl_iterate_phdr() calls this once, so that its lock is held across both passes. */
static int with_list_locked(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct scan *scan = argument;

	(void)size;
	scan->new_count = info->dlpi_adds - loads_seen;
	if (scan->new_count) {
		dl_iterate_phdr(count_object, scan);
		dl_iterate_phdr(visit_object, scan);
	}
	if (scan->is_complete)
		loads_seen = info->dlpi_adds;
	return 1;
}

static bool patch_new_objects(enum occasion occasion)
{
	struct scan scan = { .occasion = occasion, .is_complete = true };
	int saved_errno = errno;

	dl_iterate_phdr(with_list_locked, &scan);
	errno = saved_errno;
	return scan.is_complete;
}

void count_slots_start(void)
{
	page_size = getauxval(AT_PAGESZ);
	patch_new_objects(AT_START);
	has_started = true;
}

bool count_slots_catch_up(void)
{
	return patch_new_objects(AFTERWARDS);
}

void count_slots_object_loaded(void)
{
	if (has_started)
		patch_new_objects(IN_GMON_START);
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
