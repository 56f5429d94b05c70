/* objects.h - the executable and the shared objects that are loaded, and the files that they came from. None
 * of this takes the loader's lock. Unless noted, the caller holds the sites lock of lib/unwind/sites.c. All
 * but objects_start() and objects_own_path() are signal-safe. */
#ifndef LIB_LOADER_OBJECTS_H
#define LIB_LOADER_OBJECTS_H

#include "lib/base/image.h"

enum { BUILD_ID_MAX = 32 };

/* The file that an object came from. It outlives the object, and is the same each time that file is
 * loaded. */
struct object_file {
	uint64_t path_hash, size, mtime_ns, vaddr;
	uint8_t build_id[BUILD_ID_MAX];
	uint64_t build_id_size;
	const char *path; /* the members above this one are the key that identifies the file */
	uint32_t dump_serial, dump_id;
	struct object_file *next;
};

struct object {
	struct object *next;
	const void *_Atomic link_map; /* NULL for one that was there at the start, or an unused entry */
	uintptr_t start, end;
	struct image image;
	const char *name; /* the name that the loader has for it */
	uint32_t file;
	struct symbols *symbols;
};

/* Lists the objects that are loaded at the start, and so are never unloaded. It is called once. */
void objects_start(void);

/* Returns the object that holds `address`, or NULL. Sets *no_memory if a lack of memory is the reason. */
struct object *objects_find(uintptr_t address, bool *no_memory);

/* The id of the object's file, or 0 when there is no memory. */
uint32_t objects_file_id(struct object *object);

/* Returns an object that the loader has unloaded, or NULL. `fresh` may be null, or else is an object that has
 * just been loaded: whatever was known at its addresses counts as unloaded. */
struct object *objects_first_unloaded(const struct image *fresh);

/* Frees the object's entry for reuse. */
void objects_forget(struct object *object);

/* The rest needs no lock. */
struct object_file *objects_file(uint32_t id);
struct object_file *objects_first_file(void);
bool objects_cover(uintptr_t address);
const char *objects_own_path(void);

struct address_range {
	uintptr_t start, size;
};

/* The addresses of the dynamic loader. */
extern HIDDEN struct address_range objects_loader;
extern HIDDEN uintptr_t objects_vdso; /* where the vDSO begins, or 0 */

INLINE bool range_holds(const struct address_range *range, uintptr_t address)
{
	return address - range->start < range->size;
}

/* The range of the object that was loaded at the start and holds `address`; empty if there is none. */
struct address_range objects_range(uintptr_t address);

#endif
