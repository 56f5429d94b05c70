/* openmp.h - what the files that follow OpenMP's parallel regions share. lib/record/teams.h explains the
 * words.
 *
 * libgomp has no interface for tools, so the functions that open a region are hooked, and give the runtime a
 * body of the library's that calls the program's. LLVM's and Intel's runtime are treated alike, which leaves
 * OMPT to the user's own tools. The hooks get their calls through GOT slots. A process may have several
 * runtimes, as Python's packages bring their own, so each function of each runtime gets a hook of its own. */
#ifndef LIB_MODES_OPENMP_OPENMP_H
#define LIB_MODES_OPENMP_OPENMP_H

#include "lib/record/recorder.h"

enum openmp_entry {
	OPENMP_PARALLEL,   /* GOMP_parallel() and its kin: the body, its argument and up to six more words */
	OPENMP_REDUCTIONS, /* likewise, and the runtime reads the first word of the body's argument */
	OPENMP_START,      /* likewise, but it returns at once, and OPENMP_END closes the region */
	OPENMP_END,
	OPENMP_FORK, /* __kmpc_fork_call(): a place, a count, the body and so many words */
	OPENMP_BARRIER,
	OPENMP_CRITICAL,
};

struct openmp_binding {
	_Atomic uintptr_t next; /* the runtime's function; the loader may write it */
	uintptr_t key;
	enum openmp_entry entry;
	void *hook;
};

struct opener_recorder {
	struct recorder recorder;
	struct launch *launches; /* of OPENMP_START, which must outlast the hook; by level */
	uint32_t unfollowed;     /* open regions of OPENMP_START that have no launch */
};

/* Returns the binding with this key, which is made if need be, or NULL if all hooks are in use. The caller
 * holds the lock of dl_iterate_phdr(), and sets `next` before the hook can be called. */
struct openmp_binding *openmp_bind(enum openmp_entry entry, uintptr_t key);

/* Counts the calling thread's entry into a body, in OPENMP_ENTRIES. */
void openmp_count_entry(struct thread *thread, uint32_t context);

/* Lists the start of a body in the dumps, where the analyser finds the construct's source line. Any thread
 * may call. */
void openmp_note_body(uint32_t site);

#endif
