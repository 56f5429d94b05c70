/* pages.c - anonymous mappings, made by direct system calls so that no hook sees them. */
#include "lib/base/pages.h"

#include "lib/base/sys.h"

#include <string.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14; older kernels refuse it, and fault page by page */
#endif

_Atomic uint64_t pages_dense_bytes;

static void *map(size_t size, int flags)
{
	long address = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

	return address < 0 ? NULL : (void *)address;
}

static void *without_huge_pages(void *pages, size_t size)
{
	if (pages)
		SYS(madvise, pages, size, MADV_NOHUGEPAGE);
	return pages;
}

void *pages_map(size_t size)
{
	return map(size, MAP_PRIVATE);
}

void *pages_map_shared(size_t size)
{
	return map(size, MAP_SHARED);
}

void *pages_map_dense(size_t size)
{
	size_t slack = size < PAGES_HUGE ? 0 : PAGES_HUGE;
	char *mapped = pages_map(size + slack),
	     *pages = slack ? (char *)round_up((uintptr_t)mapped, slack) : mapped;

	if (mapped && slack) {
		pages_unmap(mapped, (size_t)(pages - mapped));
		pages_unmap(pages + size, (size_t)(mapped + slack - pages));
		SYS(madvise, pages, size, MADV_HUGEPAGE);
	} else if (mapped) {
		SYS(madvise, pages, size, MADV_POPULATE_WRITE);
	}
	pages_dense_bytes += mapped ? size : 0;
	return pages;
}

void pages_unmap_dense(void *pages, size_t size)
{
	pages_dense_bytes -= size;
	pages_unmap(pages, size);
}

void *pages_map_sparse(size_t size)
{
	return without_huge_pages(pages_map(size), size);
}

void *pages_reserve(size_t size)
{
	return without_huge_pages(map(size, MAP_PRIVATE | MAP_NORESERVE), size);
}

void pages_unmap(void *pages, size_t size)
{
	if (pages && size)
		SYS(munmap, pages, size);
}

void pages_clear(void *pages, size_t size)
{
	if (SYS(madvise, pages, size, MADV_DONTNEED) < 0) /* this fails after mlockall() */
		memset(pages, 0, size);
}
