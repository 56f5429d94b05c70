/* python_heap.h - the memory that Python takes without malloc(). Its requests of up to 512 bytes come from
 * arenas that it maps itself. Each arena counts as a block, or with --python-heap each request does. Both are
 * seen through the interpreter's own interface for wrapping its allocators, so it goes on using the same
 * ones. Where that is mimalloc, which never calls malloc(), the larger requests are always recorded. */
#ifndef LIB_MODES_HEAP_PYTHON_HEAP_H
#define LIB_MODES_HEAP_PYTHON_HEAP_H

/* Wraps the allocators of an interpreter that has just been found. Not signal-safe. */
void python_heap_attach(void);

/* Says what is estimated or missing. Signal-safe. */
void python_heap_write_facts(void);

#endif
