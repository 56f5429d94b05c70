/* pages.h - the one place where the library asks the kernel for memory. Signal-safe. */
#ifndef LIB_BASE_PAGES_H
#define LIB_BASE_PAGES_H

#include "lib/base/base.h"

/* Returns zeroed pages, or NULL. */
void *pages_map(size_t size);

/* Like pages_map(), for pages that will all be used. It saves page faults and, from 2 MiB on, TLB misses. In
 * a virtual machine those cost the hooks more than their instructions do. */
enum { PAGES_HUGE = 2 << 20 };
void *pages_map_dense(size_t size);
void pages_unmap_dense(void *pages, size_t size);

/* The size of all such pages, which is most of the library's memory in a large profile. */
extern HIDDEN _Atomic uint64_t pages_dense_bytes;

/* Like pages_map(), for pages of which few will be used. They never become huge pages. */
void *pages_map_sparse(size_t size);

/* Like pages_map(), for pages that forked children share. */
void *pages_map_shared(size_t size);

/* Like pages_map_sparse(), for a range of which most is to be unmapped at once. It needs no swap space. */
void *pages_reserve(size_t size);

void pages_unmap(void *pages, size_t size);

/* Gives the memory back but keeps the addresses, which read as zeros from then on. */
void pages_clear(void *pages, size_t size);

#endif
