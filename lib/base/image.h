/* image.h - a loaded object, as its program headers describe it. Signal-safe. */
#ifndef LIB_BASE_IMAGE_H
#define LIB_BASE_IMAGE_H

#include "lib/base/base.h"

#include <link.h>

/* The library reads only the memory that an image's readable PT_LOAD segments cover. */
struct image {
	uintptr_t bias;
	const ElfW(Phdr) * segments;
	size_t segment_count;
};

static inline struct image image_of(const struct dl_phdr_info *info)
{
	return (struct image){ info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum };
}

/* Returns the first segment of the given type that has all of `flags` and holds `address`, or NULL. An
 * address of 0 matches any segment. */
static inline const ElfW(Phdr) *
	image_segment(const struct image *image, uint32_t type, uint32_t flags, uintptr_t address)
{
	for (const ElfW(Phdr) *s = image->segments; s < image->segments + image->segment_count; s++)
		if (s->p_type == type && (s->p_flags & flags) == flags &&
		    (!address || address - (image->bias + s->p_vaddr) < s->p_memsz))
			return s;
	return NULL;
}

/* How many bytes can be read from `address` on. */
static inline size_t image_readable(const struct image *image, uintptr_t address)
{
	const ElfW(Phdr) *s = address ? image_segment(image, PT_LOAD, PF_R, address) : NULL;

	return s ? image->bias + s->p_vaddr + s->p_memsz - address : 0;
}

#endif
