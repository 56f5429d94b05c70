/* slots.c - finds new objects by the loader's count of loads, and makes their tables writable. */
#include "lib/loader/slots.h"

#include "lib/base/sys.h"
#include "lib/base/text.h"
#include "lib/loader/exports.h"
#include "lib/loader/find_object.h"
#include "lib/loader/objects.h"
#include "lib/process/process.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

struct slots_object slots_open(const struct dl_phdr_info *info)
{
	struct slots_object object = { .image = image_of(info),
				       .name = text_base_name(*info->dlpi_name ? info->dlpi_name : process.argv0 ?: "") };
	const ElfW(Phdr) *relro = image_segment(&object.image, PT_GNU_RELRO, 0, 0);
	uintptr_t page = getauxval(AT_PAGESZ);

	if (relro) { /* the loader rounds both ends down */
		uintptr_t start = object.image.bias + relro->p_vaddr;

		object.relro.start = start & -page;
		object.relro.size = ((start + relro->p_memsz) & -page) - object.relro.start;
		object.relro.protection = PROT_READ;
	}
	return object;
}

static bool unprotect(struct slots_object *object, struct slots_pages *pages)
{
	long rc = pages->is_writable
			  ? 0
			  : SYS(mprotect, pages->start, pages->size, pages->protection | PROT_WRITE);

	if (rc < 0)
		object->error = (int)rc;
	return pages->is_writable = rc == 0;
}

/* Outside RELRO this changes the whole segment. Changing a part would split the mapping, and the library
 * finds an object's file in /proc by the bounds of that mapping. */
bool slots_make_writable(struct slots_object *object, uintptr_t address)
{
	const ElfW(Phdr) *segment = image_segment(&object->image, PT_LOAD, 0, address);
	struct slots_pages *pages = &object->other;

	if (address - object->relro.start < object->relro.size)
		return unprotect(object, &object->relro);
	if (!segment || (segment->p_flags & PF_W))
		return segment;
	if (!pages->is_writable) {
		uintptr_t start = object->image.bias + segment->p_vaddr, page = getauxval(AT_PAGESZ);

		pages->start = start & -page;
		pages->size = round_up(start + segment->p_memsz, page) - pages->start;
		pages->protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
	}
	return unprotect(object, pages) && address - pages->start < pages->size;
}

static void protect_again(const struct slots_pages *pages)
{
	if (pages->is_writable)
		SYS(mprotect, pages->start, pages->size, pages->protection);
}

void slots_close(const struct slots_object *object)
{
	protect_again(&object->relro);
	protect_again(&object->other);
}

bool slots_may_be_unbound(const struct slots_object *object, const struct import *import, uintptr_t target)
{
	return import->is_for_plt && image_readable(&object->image, target) &&
	       target != object->image.bias + import->symbol->st_value;
}

static void note_gmon_start(const struct import *import, void *is_called)
{
	*(bool *)is_called |= !strcmp(import->name, "__gmon_start__");
}

bool slots_is_late(const struct slots_object *object, enum slots_occasion occasion)
{
	bool calls_gmon_start = false;

	if (occasion == SLOTS_IN_GMON_START)
		dynamic_visit_imports(&object->image, true, note_gmon_start, &calls_gmon_start);
	return occasion != SLOTS_AT_START && !calls_gmon_start;
}

/* One pass over the loaded objects. `remaining` have yet to be visited, and the last `new_count` may be
 * new. */
struct scan {
	unsigned long long *loads_seen;
	enum slots_occasion occasion;
	slots_visitor *visit;
	unsigned long long remaining, new_count;
	bool is_complete;
};

static int count_object(struct dl_phdr_info *info, size_t size, void *argument)
{
	(void)info, (void)size;
	((struct scan *)argument)->remaining++;
	return 0;
}

/* The loader adds new objects at the end of its list. */
static int visit_object(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct scan *scan = argument;

	(void)size;
	if (scan->remaining-- > scan->new_count)
		return 0;

	struct slots_object object = slots_open(info);
	const ElfW(Phdr) *first = image_segment(&object.image, PT_LOAD, 0, 0);
	uintptr_t start = first ? object.image.bias + first->p_vaddr : 0;

	if (!first || exports_own_address(start) || range_holds(&objects_loader, start))
		return 0;

	/* Another thread may still be relocating this object. It is ready if _dl_find_object() knows it or,
	 * without that function, if this thread is itself inside the loader. */
	if (scan->occasion != SLOTS_AT_START &&
	    !(find_object_is_exact() ? objects_cover(start) : scan->occasion == SLOTS_IN_GMON_START))
		scan->is_complete = false;
	else if (scan->visit)
		scan->visit(&object, scan->occasion);
	slots_close(&object);
	return 0;
}

/* An outer dl_iterate_phdr() calls this once, so that its lock is held across both passes. */
static int with_list_locked(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct scan *scan = argument;

	(void)size;
	scan->new_count = info->dlpi_adds - *scan->loads_seen;
	if (scan->new_count) {
		dl_iterate_phdr(count_object, scan);
		dl_iterate_phdr(visit_object, scan);
	}
	if (scan->is_complete)
		__atomic_store_n(scan->loads_seen, info->dlpi_adds, __ATOMIC_RELEASE);
	return 1;
}

static THREAD_LOCAL unsigned long long loads_at_gmon_start;

static int read_counts(struct dl_phdr_info *info, size_t size, void *unloads)
{
	(void)size;
	loads_at_gmon_start = info->dlpi_adds;
	*(unsigned long long *)unloads = info->dlpi_subs;
	return 1;
}

unsigned long long slots_enter_gmon_start(void)
{
	unsigned long long unloads = 0;

	dl_iterate_phdr(read_counts, &unloads);
	return unloads;
}

bool slots_visit_new(unsigned long long *loads_seen, enum slots_occasion occasion, slots_visitor *visit)
{
	if (occasion == SLOTS_IN_GMON_START &&
	    __atomic_load_n(loads_seen, __ATOMIC_ACQUIRE) == loads_at_gmon_start)
		return true;

	struct scan scan = { loads_seen, occasion, visit, .is_complete = true };
	int saved_errno = errno;

	dl_iterate_phdr(with_list_locked, &scan);
	errno = saved_errno;
	return scan.is_complete;
}
