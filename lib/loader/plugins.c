/* plugins.c - searches all loaded objects for a function. The loader does not show a plugin's scope. So if
 * several objects have the function, the one to which most of the caller's imports are bound is taken. */
#include "lib/loader/plugins.h"

#include "lib/loader/dynamic.h"
#include "lib/process/lookup.h"

struct search {
	const char *name;
	uintptr_t caller;
	struct image of_caller, of_best;
	void *best;
	const char *path; /* of the best */
	unsigned count;
};

struct tie {
	const struct image *from, *to;
	size_t imports;
};

static void count_if_bound(const struct import *import, void *argument)
{
	struct tie *tie = argument;
	uintptr_t slot = tie->from->bias + import->relocation->r_offset;

	if (!import->is_copy && image_readable(tie->to, *(const uintptr_t *)slot))
		tie->imports++;
}

static size_t bound_imports(const struct image *from, const struct image *to)
{
	struct tie tie = { from, to, 0 };

	dynamic_visit_imports(from, true, count_if_bound, &tie);
	return tie.imports;
}

static int find_caller(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct search *search = argument;
	struct image image = image_of(info);

	(void)size;
	if (!image_readable(&image, search->caller))
		return 0;
	search->of_caller = image;
	return 1;
}

static int consider(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct search *search = argument;
	struct image image = image_of(info);
	struct link_map map = lookup_object_of(&image);
	struct definition found = lookup_in(&map, search->name);

	(void)size;
	if (!found.is_function || lookup_in(&map, LOOKUP_OWN_MARK).object)
		return 0;
	if (search->count++ &&
	    bound_imports(&search->of_caller, &image) <= bound_imports(&search->of_caller, &search->of_best))
		return 0;
	search->best = found.address;
	search->of_best = image;
	search->path = info->dlpi_name;
	return 0;
}

void *plugins_look_up(const char *name, uintptr_t caller)
{
	struct search search = { .name = name, .caller = caller };

	dl_iterate_phdr(find_caller, &search);
	dl_iterate_phdr(consider, &search);
	return search.best;
}

void *plugins_look_up_only(const char *name, const struct image *user)
{
	struct search search = { .name = name };

	dl_iterate_phdr(consider, &search);
	return search.count == 1 && (!user || dynamic_depends_on(user, &search.of_best, search.path))
		       ? search.best
		       : NULL;
}

bool plugins_find_image(uintptr_t address, struct image *image)
{
	struct search search = { .caller = address };
	bool is_found = dl_iterate_phdr(find_caller, &search);

	*image = search.of_caller;
	return is_found;
}

const char *plugins_soname(const struct image *image)
{
	uintptr_t offset = dynamic_value(image, DT_SONAME);

	return offset ? (const char *)dynamic_address(image, DT_STRTAB) + offset : "";
}
