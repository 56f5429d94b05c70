/* teams.h - what each thread is doing for OpenMP's parallel regions. modes/openmp/hooks.c keeps this up
 * to date, and join.h puts the thread's stacks where they belong.
 *
 * The thread that opens a region is its "opener", and the others of its team are "workers". The "body" is the
 * function that they all run. A "context" is a node of an upward tree, whose stack is the opener's followed
 * by the start of the body. Nodes last for ever, so a context can be used at any time.
 *
 * Only the thread itself writes here. Its signal handlers may read, and so may other threads while it is
 * blocked. Nothing that the host computes depends on these. Signal-safe. */
#ifndef LIB_RECORD_TEAMS_H
#define LIB_RECORD_TEAMS_H

#include "lib/base/base.h"

enum { TEAMS_MAX_NESTING = 64 }; /* a region that lies deeper counts as part of the one around it */

/* A thread is TEAM_ENDING once it has left the body, and a worker is TEAM_IDLE once the region has closed. */
enum team_phase { TEAM_OPENING, TEAM_WORKING, TEAM_ENDING, TEAM_IDLE };

/* A region that this thread has opened. */
struct team {
	_Atomic uint32_t ticket; /* rises when the region closes */
	_Atomic enum team_phase phase;
	uint32_t context;
	bool has_hook_frame; /* false if the opener calls the body itself, as with gcc before 4.9 */
	uintptr_t opener_sp;
};

/* Starts as zeros. */
struct thread_teams {
	struct team *opened;    /* TEAMS_MAX_NESTING of them, or null */
	_Atomic uint32_t level; /* how many are open */

	/* The region for which it works, or has last worked. The rest is valid while the context is not 0. */
	_Atomic uint32_t context;
	_Atomic enum team_phase phase;
	const struct team *team;
	uint32_t ticket;
	uintptr_t runtime_sp; /* in the runtime's frame that has called the body */
};

/* Where a thread stands. Outside all regions the context is 0. */
struct team_place {
	uint32_t context;
	enum team_phase phase;
	uintptr_t outer_sp;  /* of the innermost frame that the context replaces, or 0 if that is unknown */
	bool has_hook_frame; /* one of the library's follows that frame */
};

/* The time that a region takes to open is a wait for its workers, but what the runtime allocates meanwhile is
 * no part of it. */
INLINE struct team_place teams_place(const struct thread_teams *teams, bool is_for_time)
{
	for (uint32_t level = load_acquire(&teams->level); unlikely(level--);) {
		const struct team *team = &teams->opened[level];
		enum team_phase phase = load_acquire(&team->phase);

		if (phase != TEAM_OPENING || is_for_time)
			return (struct team_place){ team->context, phase, team->opener_sp,
						    team->has_hook_frame };
	}

	uint32_t context = load_acquire(&teams->context);

	if (!context)
		return (struct team_place){ 0 };
	if (load_acquire(&teams->phase) == TEAM_WORKING)
		return (struct team_place){ context, TEAM_WORKING, teams->runtime_sp, true };
	return (struct team_place){ context, .phase = load_relaxed(&teams->team->ticket) == teams->ticket
							      ? TEAM_ENDING
							      : TEAM_IDLE };
}

/* Equal for two places that put one native stack in the same place. */
INLINE uint64_t teams_place_key(struct team_place place)
{
	return (place.phase == TEAM_IDLE ? 0 : (uint64_t)place.context << 2) | place.phase;
}

/* The kernel's copy of a stack is walked when the thread has long gone on. So while a thread is in the body,
 * the library's frame that has called the body holds this word. */
#define TEAMS_MARK UINT64_C(0xd3a7c15e90000000)

INLINE uint64_t teams_mark(uint32_t context)
{
	return TEAMS_MARK | context;
}

#endif
