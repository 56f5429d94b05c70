/* generated.h - the sites of code that lies in no loaded object, as a JIT compiler's does.
 *
 * Such code may be freed, and other code put in its place. So one address can have several sites, one after
 * another, which are its "lives". A life ends when the tables that were registered for it are taken back.
 * Without such tables nothing announces the end, and each walk looks whether the code, or what GDB's JIT
 * interface says of it, has changed. Unless noted, the caller holds the sites lock. Signal-safe. */
#ifndef LIB_UNWIND_GENERATED_H
#define LIB_UNWIND_GENERATED_H

#include "lib/base/text.h"
#include "lib/unwind/gdb_jit.h"
#include "lib/unwind/sites.h"

/* A site's offset has the number of its life above the address. */
enum { GENERATED_ADDRESS_BITS = 48 };

/* How far the files in which a JIT compiler names its code had got. */
struct generated_moment {
	uint64_t ns, map_bytes; /* CLOCK_MONOTONIC; the size of the perf map */
};

struct generated {
	struct generated *older; /* all lives are in one list */
	uint32_t site, latest;   /* `latest` is valid in an address's first life */
	uintptr_t address;
	struct generated_moment birth, end;
	struct generated_moment other_birth; /* of the last life here that had other code, or zeros */
	unsigned changes;                    /* how many lives in a row have differed only in their bytes */
	enum {
		LIFE_GOES_ON,
		LIFE_ENDED,
		LIFE_WAS_FOUND_ENDED
	} state; /* the last is noticed only in the next life */
	bool is_registered, is_named_by_image;
	uint64_t code_hash, description_hash, registrations;
	struct gdb_jit_stamp stamp;
};

void generated_start(void);

/* Returns the site of the address's present life, or 0 when there is no memory. */
uint32_t generated_site(uintptr_t address);

/* Ends the lives in that range. */
void generated_end_lives(uintptr_t start, uintptr_t end);

/* The rest needs no lock. */

/* Whether the site's life is sure to go on. If not, generated_site() decides. */
bool generated_is_current(const struct generated *life);

/* Whether other code is sure to have taken the place of the life's. The caller must be free to open a file.
 */
bool generated_has_other_code(const struct generated *life);

struct generated *generated_newest(void);

/* When this process was forked from the first of its program, or else a moment that never comes. */
struct generated_moment generated_fork_moment(void);

/* When this program started, before any fork, in nanoseconds since 1970. */
uint64_t generated_first_start_ns(void);

/* Adds the path of the perf map that this process would have and returns true, or else that of the first
 * process. */
bool generated_add_map_path(struct text *path);

/* The path of the process's jitdump file, or "". The caller must be free to open a file. */
const char *generated_jitdump_path(void);

#endif
