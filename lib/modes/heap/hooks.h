/* hooks.h - sets up the allocator's hooks. Each is called once, at the start, in every process that has
 * the library. */
#ifndef LIB_MODES_HEAP_HOOKS_H
#define LIB_MODES_HEAP_HOOKS_H

/* Once it is settled whether the heap is profiled. */
void heap_malloc_start(void);

#endif
