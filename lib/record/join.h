/* join.h - completes a walk's native stack with what no word on that stack shows: the marked regions that are
 * open, the stack that has opened an OpenMP region (teams.h), and Python's frames, each below the native
 * frame that runs it.
 *
 * The walk and its caches know nothing of these, since they change while the native stack stays the
 * same. So their hashes and the native path's together are another key in the tree for the node of the joined
 * stack, and only a combination that is new is joined. The dump thus has plain stacks, which every reader of
 * its format understands, and a known stack still costs one look-up.
 *
 * The functions use the recorder's walk, and have the rules of walk.h. */
#ifndef LIB_RECORD_JOIN_H
#define LIB_RECORD_JOIN_H

#include "lib/python/placing.h"

struct recorder;
struct thread;

/* Set once there may be a marked region or an OpenMP region to join. */
extern HIDDEN _Atomic bool join_is_needed;

/* Whether the calling thread is in a marked region or works for an OpenMP region. */
bool join_has_regions(struct recorder *recorder);

/* Stands for walk_from_call(). With `is_time`, the cost is time, which may be a wait in OpenMP's runtime. */
struct path *join_from_call(struct recorder *recorder, uintptr_t pc, uintptr_t sp, uintptr_t fp,
			    bool is_time);

/* These follow walk_from_signal(), walk_from_blocked() and walk_from_copy(), whose result is `native`. Unless
 * `hook` is 0, the stack ends at that frame, in [ipp overhead]. A copy lacks Python's frames. */
struct path *join_interrupted(struct recorder *recorder, struct path *native, uint32_t hook);
struct path *join_blocked(struct recorder *recorder, struct path *native, uint32_t hook,
			  const struct thread *thread);
struct path *join_copied(struct recorder *recorder, struct path *native, uint32_t hook, const void *bytes,
			 size_t size);

/* Returns the path that has the stack of a context (teams.h) under these labels, or NULL without memory. */
struct path *join_context(struct tree *tree, uint32_t labels, uint32_t context);

/* A bound on the depth of the last path that join_interrupted() has returned, apart from markers. */
uint32_t join_most_frames(const struct recorder *recorder);

#endif
