/* address_map.h - the list of libraries that ends a profile of gperftools or jemalloc, by which its bare
 * addresses become offsets in objects. */
#ifndef ANALYSE_READ_IMPORT_ADDRESS_MAP_H
#define ANALYSE_READ_IMPORT_ADDRESS_MAP_H

#include "analyse/read/import/import.h"

struct address_range {
	uint64_t start, end; /* ranges are sorted by the first member */
	uint64_t base;       /* the address at which the object starts */
	uint32_t object;
};

struct path_variable {
	const char *name, *value;
};

/* Starts as all zeroes. */
struct address_map {
	ARRAY(struct address_range) ranges; /* the first is the program's, until they are sorted */
	TABLE(struct path_variable) variables;
};

/* Adds one line of the list. A line of an unknown form, or for memory without a name, is ignored. */
void address_map_read_line(struct address_map *map, struct import *import, const char *line);

/* For a profile without a list: maps the program that --binary names, or warns that names will be missing.
 * Fails if that file cannot be used. */
int address_map_assume_program(struct address_map *map, struct import *import, struct error *err);

/* Returns the frame at an address, for profile_frame(). The ranges must have been sorted. */
struct frame address_map_frame(const struct address_map *map, struct import *import, uint64_t address);

void address_map_free(struct address_map *map);

#endif
