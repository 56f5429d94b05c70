/* objects.c - keeps two lists: the objects that were there at the start, and those that were loaded later and
 * have been met in a stack. */
#include "lib/loader/objects.h"

#include "lib/base/arena.h"
#include "lib/base/sys.h"
#include "lib/loader/find_object.h"
#include "lib/loader/symbols.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

struct address_range objects_loader;
uintptr_t objects_vdso;

static struct object *permanent;
static struct object *_Atomic loaded_later;
static uintptr_t page_size;
static const char *own_path = "";

static void measure(struct object *object)
{
	object->start = UINTPTR_MAX;
	object->end = 0;
	for (size_t i = 0; i < object->image.segment_count; i++) {
		const ElfW(Phdr) *segment = &object->image.segments[i];
		uintptr_t start = object->image.bias + segment->p_vaddr;

		if (segment->p_type != PT_LOAD)
			continue;
		if (start < object->start)
			object->start = start & -page_size;
		if (start + segment->p_memsz > object->end)
			object->end = start + segment->p_memsz;
	}
}

static int add_permanent(struct dl_phdr_info *info, size_t size, void *tail_pointer)
{
	struct object found = { .image = image_of(info), .name = info->dlpi_name };
	struct object ***tail = tail_pointer, *object = arena_take(sizeof(*object));

	(void)size;
	measure(&found);

	struct address_range range = { found.start, found.end - found.start };

	if (range_holds(&range, _r_debug.r_brk))
		objects_loader = range;
	if (range_holds(&range, (uintptr_t)add_permanent))
		own_path = found.name;
	if (object) { /* otherwise it is found later, like a plugin */
		*object = found;
		**tail = object;
		*tail = &object->next;
	}
	return 0;
}

void objects_start(void)
{
	struct object **tail = &permanent;

	page_size = getauxval(AT_PAGESZ);
	objects_vdso = getauxval(AT_SYSINFO_EHDR);
	find_object_start();
	dl_iterate_phdr(add_permanent, &tail);
}

const char *objects_own_path(void)
{
	static char real[PATH_MAX];
	struct stat link = { 0 };

	SYS(newfstatat, AT_FDCWD, own_path, &link, AT_SYMLINK_NOFOLLOW);
	return S_ISLNK(link.st_mode) && realpath(own_path, real) ? real : own_path;
}

static struct object *find_permanent(uintptr_t address)
{
	/* The kernel may leave gaps between a program's segments, and later objects may fill them. */
	for (struct object *object = permanent; object; object = object->next)
		if (address >= object->start && address < object->end &&
		    image_readable(&object->image, address))
			return object;
	return NULL;
}

struct address_range objects_range(uintptr_t address)
{
	const struct object *object = find_permanent(address);

	return object ? (struct address_range){ object->start, object->end - object->start }
		      : (struct address_range){ 0 };
}

bool objects_cover(uintptr_t address)
{
	struct found_object found;

	return (!find_object_is_exact() && find_permanent(address)) || find_object(address, false, &found);
}

/* Finds the program headers of an object that was loaded later. The loader maps such an object in one piece
 * that begins with its ELF header. */
static bool read_image(const struct found_object *found, struct image *image)
{
	const ElfW(Ehdr) *header = (const void *)found->start;

	if (!sys_readable((uintptr_t)header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	*image = (struct image){ found->link_map->l_addr,
				 (const void *)((const char *)header + header->e_phoff), header->e_phnum };
	for (size_t i = 0; i < image->segment_count; i++)
		if (!sys_readable((uintptr_t)&image->segments[i]) ||
		    !sys_readable((uintptr_t)&image->segments[i].p_align))
			return false;
	return image_segment(image, PT_DYNAMIC, 0, (uintptr_t)found->link_map->l_ld);
}

static struct object *with_link_map(const void *link_map)
{
	struct object *object = load_acquire(&loaded_later);

	while (object && load_acquire(&object->link_map) != link_map)
		object = object->next;
	return object;
}

static struct object *unused_entry(void)
{
	struct object *object = with_link_map(NULL);

	if (!object && (object = arena_take(sizeof(*object)))) {
		object->next = load_relaxed(&loaded_later);
		store_release(&loaded_later, object);
	}
	return object;
}

struct object *objects_find(uintptr_t address, bool *no_memory)
{
	struct object *object = find_permanent(address);
	struct found_object found;
	struct image image;

	if (object || !find_object(address, true, &found))
		return object;
	object = with_link_map(found.link_map);
	if (object && object->start == found.start && object->name == found.link_map->l_name)
		return object;
	if (object) /* its unloading went unnoticed */
		objects_forget(object);
	if (!read_image(&found, &image))
		return NULL;
	object = unused_entry();
	*no_memory = !object;
	if (object) {
		object->image = image;
		object->name = found.link_map->l_name;
		object->file = 0;
		measure(object);
		store_release(&object->link_map, found.link_map);
	}
	return object;
}

struct object *objects_first_unloaded(const struct image *fresh)
{
	for (struct object *object = load_acquire(&loaded_later); object; object = object->next) {
		const void *link_map = load_acquire(&object->link_map);
		struct found_object found;

		if (link_map && ((fresh && image_readable(fresh, object->start)) ||
				 !find_object(object->start, true, &found) || found.link_map != link_map ||
				 found.start != object->start))
			return object;
	}
	return NULL;
}

void objects_forget(struct object *object)
{
	struct symbols *symbols = object->symbols;

	object->symbols = NULL;
	store_release(&object->link_map, NULL);
	symbols_free(symbols);
}
