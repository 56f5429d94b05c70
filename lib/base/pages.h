/* pages.h - the one place where the library asks the kernel for memory. Signal-safe. */
#ifndef LIB_BASE_PAGES_H
#define LIB_BASE_PAGES_H

#include <stddef.h>

/* Returns zeroed pages, or NULL. */
void *pages_map(size_t size);

void pages_unmap(void *pages, size_t size);

/* Gives the memory back but keeps the addresses, which read as zeros from then on. */
void pages_clear(void *pages, size_t size);

/* Says that all of these fresh pages will soon be written. */
void pages_expect_full(void *pages, size_t size);

#endif
