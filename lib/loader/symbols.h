/* symbols.h - finds names in a loaded object's dynamic symbol table, in place of dladdr(), which takes the
 * loader's lock. Signal-safe. */
#ifndef LIB_LOADER_SYMBOLS_H
#define LIB_LOADER_SYMBOLS_H

#include "lib/loader/objects.h"

/* Returns the name of the function that covers `address` and sets *start, or returns NULL. The name lies in
 * the object's memory. The first call builds object->symbols. The caller holds the sites lock. */
const char *symbols_find(struct object *object, uintptr_t address, uintptr_t *start);

void symbols_free(struct symbols *symbols);

#endif
