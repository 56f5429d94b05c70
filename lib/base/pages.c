#include "lib/base/pages.h"

#include "lib/base/sys.h"

#include <string.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14; older kernels refuse it, and fault page by page */
#endif

enum { HUGE_PAGE = 2 << 20 };

void *pages_map(size_t size)
{
	long address = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return address < 0 ? NULL : (void *)address;
}

void pages_unmap(void *pages, size_t size)
{
	if (pages)
		SYS(munmap, pages, size);
}

void pages_clear(void *pages, size_t size)
{
	if (SYS(madvise, pages, size, MADV_DONTNEED) < 0) /* after mlockall() */
		memset(pages, 0, size);
}

void pages_expect_full(void *pages, size_t size)
{
	if (size >= HUGE_PAGE)
		SYS(madvise, pages, size, MADV_HUGEPAGE);
	SYS(madvise, pages, size, MADV_POPULATE_WRITE);
}
