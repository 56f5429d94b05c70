/* team_frames.h - decides which frames of a thread's stack are shown while it is in an OpenMP team. The
 * context replaces all that lies outside the body. The runtime's frames between two of the program's, as on
 * the way to a task, are left out, and those in which the thread waits become one marker. Signal-safe. */
#ifndef LIB_RECORD_TEAM_FRAMES_H
#define LIB_RECORD_TEAM_FRAMES_H

#include "lib/record/teams.h"
#include "lib/unwind/walk.h"

/* The stack is that of `context`, then the native frames from `first` to `last`, and then `wait_site`. The
 * first and the last of these may be 0. */
struct team_cut {
	uint32_t context, first, last, wait_site;
	uint32_t hides_before; /* the runtime's frames outside this depth are left out */
};

/* Cuts the outer `depth` frames of the last walk. Unless `may_wait`, no frames become a marker. A stack that
 * does not fit the place, as after a longjmp() out of the region, stays whole. */
struct team_cut team_frames_cut(struct team_place place, const struct walk *walk, uint32_t depth,
				bool may_wait);

bool team_frames_hide(const struct team_cut *cut, uint32_t depth, site_entry entry);

/* The place of the thread whose stack walk_from_copy() has just walked. It is known only inside the body. */
struct team_place team_frames_place_in_copy(const struct walk *walk, const void *bytes, size_t size);

/* Makes the markers. It is called before the first region opens. */
void team_frames_start(void);

/* Many of the runtimes' functions that wait end in a jump to one that has no name. Their hooks call them
 * through one of these two, whose frame then says what the wait is for. */
typedef uintptr_t team_wait_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
uintptr_t team_frames_wait_at_barrier(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
				      team_wait_function *next);
uintptr_t team_frames_wait_for_lock(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
				    team_wait_function *next);

#endif
