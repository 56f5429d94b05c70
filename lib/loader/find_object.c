/* find_object.c - calls _dl_find_object(), or searches the loader's list under the fault guard. */
#include "lib/loader/find_object.h"

#include "lib/base/fault_guard.h"
#include "lib/base/image.h"
#include "lib/base/sys.h"
#include "lib/process/lookup.h"

#include <string.h>

enum { MAX_OBJECTS = 1 << 16 };

struct search {
	uintptr_t address;
	struct found_object *found;
};

static int (*dl_find_object)(uintptr_t address, struct found_object *found);

void find_object_start(void)
{
	dl_find_object = lookup_next("_dl_find_object").address;
}

bool find_object_is_exact(void)
{
	return dl_find_object;
}

/* The kernel leaves the gaps between the segments of the executable and of the loader free. They have 2 MiB
 * on Enterprise Linux 8, and plugins are mapped into them. */
static bool has_segment_at(uintptr_t start, uintptr_t address)
{
	const ElfW(Ehdr) *header = (const void *)start;

	return sys_readable(start) && !memcmp(header->e_ident, ELFMAG, SELFMAG) &&
	       image_segment(
		       &(struct image){ start, (const void *)(start + header->e_phoff), header->e_phnum },
		       PT_LOAD, 0, address);
}

/* An object's ELF header lies at its bias, and its dynamic section lies after its code. An entry that another
 * thread frees during the search can lead anywhere: to a fault, round in a circle, or to a wrong object,
 * which the caller then rejects. */
static void search_list(void *argument)
{
	const struct search *search = argument;
	const volatile struct link_map *map = _r_debug.r_map;

	for (unsigned left = MAX_OBJECTS; map && left; map = map->l_next, left--) {
		uintptr_t start = map->l_addr;

		if (start <= search->address && search->address < (uintptr_t)map->l_ld && start &&
		    has_segment_at(start, search->address)) {
			search->found->start = start;
			search->found->link_map = (const struct link_map *)map;
			return;
		}
	}
}

bool find_object(uintptr_t address, bool is_guarded, struct found_object *found)
{
	if (dl_find_object)
		return dl_find_object(address, found) == 0;
	found->link_map = NULL;
	if (is_guarded) {
		search_list(&(struct search){ address, found });
	} else {
		uint64_t mask = fault_guard_open();

		fault_guard_run(search_list, &(struct search){ address, found });
		fault_guard_close(mask);
	}
	return found->link_map;
}
