/* placing.h - says where Python's frames belong among the native frames of the last walk. Signal-safe. */
#ifndef LIB_PYTHON_PLACING_H
#define LIB_PYTHON_PLACING_H

#include "lib/python/interpreter.h"
#include "lib/python/stack.h"
#include "lib/unwind/walk.h"

/* Sets `native` in each of the stack's frames. */
void python_place_frames(struct python_stack *stack, const struct walk *walk);

/* These return the site of [waiting for the GIL], which stands above the native frame at `depth`, and that of
 * [garbage collector], which stands below it. They return 0 for any other frame. */
uint32_t python_site_above(const struct walk *walk, uint32_t depth);
uint32_t python_site_below(const struct walk *walk, uint32_t depth);

/* The part of an interrupted stack in which the interpreter may have published a record that it has yet to
 * fill, for python_stack_read(). */
struct address_range python_unready_range(const struct walk *walk);

#endif
