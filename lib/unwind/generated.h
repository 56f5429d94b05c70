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
	uint64_t ns, map_bytes; /* CLOCK_MONOTONIC; a position in the perf maps */
};

INLINE struct generated_moment generated_later(struct generated_moment a, struct generated_moment b)
{
	return a.ns > b.ns ? a : b;
}

/* A forked process has the perf maps of its ancestors, each as far as it had got at the fork, and then its
 * own. Positions count through all of them. */
enum { GENERATED_MAX_MAPS = 8 };

struct generated_map {
	char path[32];
	uint64_t start, size;
};

struct generated {
	struct generated *older; /* all lives are in one list */
	uint32_t site, latest;   /* `latest` is valid in an address's first life */
	uintptr_t address;
	struct generated_moment birth, end;
	struct generated_moment since; /* a name from before this may be that of other code; or zeros */
	unsigned changes; /* how many lives in a row have differed only in their bytes, with no new name */
	enum {
		LIFE_GOES_ON,
		LIFE_ENDED,
		LIFE_WAS_FOUND_ENDED
	} state;                         /* the last is noticed only in the next life */
	bool is_registered, shuns_files; /* it has a name from an image, or is to have none */
	uint64_t code_hash, description_hash, registrations;
	struct gdb_jit_stamp stamp;
	struct code_reading *_Atomic reading; /* if its rule has been read from the code */
};

void generated_start(void);

/* Returns the site of the address's present life, or 0 when there is no memory. */
uint32_t generated_site(uintptr_t address);

/* Like code_reader_rule(). The life then also depends on the code from which the rule was read. */
struct rule generated_read_code(struct generated *life, uintptr_t next, bool is_after_call);

/* Ends the lives in that range. */
void generated_end_lives(uintptr_t start, uintptr_t end, struct generated_moment now);

/* The rest needs no lock. */

/* Whether a life without registered tables is sure to go on. If not, generated_site() decides. `may_fault` is
 * as for sites_confirm(). */
bool generated_is_current(const struct generated *life, bool may_fault);

/* What is now in the place of the life's code. The caller must be free to open a file. */
enum generated_code { CODE_IS_GONE, CODE_IS_SAME, CODE_IS_OTHER };
enum generated_code generated_compare_code(const struct generated *life);

struct generated_moment generated_now(void);

struct generated *generated_newest(void);

/* When this process's line was forked from the first of its program, on CLOCK_MONOTONIC, or else UINT64_MAX.
 */
uint64_t generated_fork_ns(void);

/* When this program started, before any fork, in nanoseconds since 1970. */
uint64_t generated_first_start_ns(void);

/* Lists the perf maps, and returns their number. The last is the process's own, which need not exist and has
 * a size of UINT64_MAX. */
unsigned generated_list_maps(struct generated_map maps[GENERATED_MAX_MAPS]);

/* Gives the path of a jitdump file that has another process's name, and then that of the process's own.
 * Either may be "". The caller must be free to open a file. */
void generated_list_jitdumps(const char *paths[2]);

#endif
