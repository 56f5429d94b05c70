/* object_tables.h - finds the entry for an address in the unwind tables of a loaded object. The caller holds
 * the sites lock. Signal-safe. */
#ifndef LIB_UNWIND_OBJECT_TABLES_H
#define LIB_UNWIND_OBJECT_TABLES_H

#include "lib/loader/objects.h"
#include "lib/unwind/cfi.h"

/* Searches by .eh_frame_hdr. If no entry covers the address, entry->end is that of the one before it, or 0.
 */
bool object_tables_find(const struct image *image, uintptr_t address, struct cfi_entry *entry);

/* Searches the tables that only the object's file shows: an .eh_frame without an index, and .debug_frame. The
 * file is read at the first call. See file_tables.c. */
bool object_tables_find_in_file(const struct object *object, uintptr_t address, struct cfi_entry *entry);

#endif
