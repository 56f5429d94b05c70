/* helper_tls.c - copies the layout of the calling thread's static TLS. */
#include "lib/record/helper_tls.h"

#include "lib/base/arch.h"
#include "lib/base/image.h"
#include "lib/base/pages.h"
#include "lib/loader/private_library.h"
#include "lib/process/lookup.h"

#include <string.h>
#include <sys/auxv.h>

/* glibc's descriptor of a thread lies within MARGIN_BYTES of the thread pointer. Blocks of up to KEPT_BYTES
 * are kept whoever owns them. */
enum { MARGIN_BYTES = 4096, KEPT_BYTES = 1 << 20, SURPLUS_BYTES = 64 << 10 };

/* One object's thread-local variables. `offset` counts from the thread pointer. */
struct block {
	intptr_t offset;
	size_t size, initial_size;
	const void *initial;
	bool is_hole;
};

struct layout {
	void (*visit)(struct layout *layout, const struct block *block);
	uintptr_t reach; /* static blocks lie no further than this from the thread pointer */
	intptr_t low, high;
	uintptr_t pointer; /* of the new thread */
};

static struct block own;

/* A sanitizer does, and uses its variables there. If it is linked into the executable, they share a block
 * with the program's. */
static bool replaces_string_functions(const struct image *image)
{
	struct link_map object = lookup_object_of(image);

	return lookup_in(&object, "memcpy").object || lookup_in(&object, "strlen").object;
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct layout *layout = argument;
	struct image image = image_of(info);
	const ElfW(Phdr) *segment = image_segment(&image, PT_TLS, 0, 0);

	(void)size;
	if (!segment || !info->dlpi_tls_data)
		return 0;

	struct block block = { (intptr_t)((uintptr_t)info->dlpi_tls_data - arch_thread_pointer()),
			       segment->p_memsz, segment->p_filesz,
			       (const void *)(image.bias + segment->p_vaddr),
			       segment->p_memsz > KEPT_BYTES && !replaces_string_functions(&image) };

	if (!layout->visit)
		layout->reach += segment->p_memsz + segment->p_align;
	else if (magnitude(block.offset) <= layout->reach)
		layout->visit(layout, &block);
	if (image_readable(&image, (uintptr_t)&own))
		own = block;
	return 0;
}

static void include(struct layout *layout, const struct block *block)
{
	intptr_t end = block->offset + (intptr_t)block->size;

	if (block->is_hole)
		return;
	layout->low = block->offset < layout->low ? block->offset : layout->low;
	layout->high = end > layout->high ? end : layout->high;
}

static void fill_or_unmap(struct layout *layout, const struct block *block)
{
	uintptr_t start = layout->pointer + (uintptr_t)block->offset, page = getauxval(AT_PAGESZ);
	uintptr_t first = round_up(start, page) + page, last = ((start + block->size) & -page) - page;

	if (!block->is_hole)
		memcpy((void *)start, block->initial, block->initial_size);
	else if (block->offset >= layout->low && block->offset + (intptr_t)block->size <= layout->high)
		pages_unmap((void *)first, last - first);
}

uintptr_t helper_tls_make(void)
{
	struct layout layout = { .reach = SURPLUS_BYTES, .low = -MARGIN_BYTES, .high = MARGIN_BYTES };
	uintptr_t page = getauxval(AT_PAGESZ), mine = arch_thread_pointer();

	dl_iterate_phdr(visit_object, &layout);
	layout.visit = include;
	dl_iterate_phdr(visit_object, &layout);
	if (private_api) {
		intptr_t offset = (intptr_t)((uintptr_t)private_api->errno_address() - mine);

		include(&layout, &(struct block){ offset - MARGIN_BYTES, .size = 2 * MARGIN_BYTES });
	}

	/* The new pointer has the same place within its page, so the blocks keep their alignment. */
	uintptr_t start = (mine + (uintptr_t)layout.low) & -page;
	char *pages = pages_reserve(round_up(mine + (uintptr_t)layout.high, page) - start);

	if (!pages)
		return 0;
	layout.pointer = (uintptr_t)pages + (mine - start);
	layout.visit = fill_or_unmap;
	dl_iterate_phdr(visit_object, &layout);
	arch_init_thread_block(layout.pointer);
	return layout.pointer;
}

void helper_tls_reset(uintptr_t pointer)
{
	char *start = (char *)pointer + own.offset;

	memset(start, 0, own.size);
	memcpy(start, own.initial, own.initial_size);
}
