/* masks.h - the host's view of each thread's signal mask. Signal-safe; all state is per thread.
 *
 * A thread that blocks all signals must still be sampled, and must still leave a dump if it faults. So the
 * signals of signals_kept_open() stay unblocked in the kernel, and only seem blocked to the host. These are
 * the hidden signals. The kernel's mask is called the real mask, and what the host believes is called the
 * view. */
#ifndef LIB_SIGNALS_MASKS_H
#define LIB_SIGNALS_MASKS_H

#include "lib/base/sys.h"

#include <string.h>

/* The real mask changes without passing any hook when a handler returns, and in siglongjmp() and
 * swapcontext(). So the library also blocks a marker signal, SIGSTKFLT, which nothing sends. `signals` count
 * as hidden only while the real mask has the marker signal. */
struct hidden_signals {
	uint64_t signals;
	bool has_own_marker; /* the library has blocked the marker signal, and the host has not */
};

extern HIDDEN THREAD_LOCAL struct hidden_signals masks_hidden;

INLINE uint64_t masks_get(const sigset_t *set)
{
	uint64_t bits;

	memcpy(&bits, set, sizeof(bits));
	return bits;
}

INLINE void masks_put(sigset_t *set, uint64_t bits)
{
	memcpy(set, &bits, sizeof(bits));
}

/* Given the real mask, these return the hidden signals, and the whole mask as the host sees it. */
uint64_t masks_hides(uint64_t real_mask);
uint64_t masks_view(uint64_t real_mask);

/* These decide again which signals are hidden, and set the real mask to suit. The view stays the same.
 * masks_refresh() asks the kernel for the real mask. */
void masks_renew(uint64_t real_mask);
void masks_refresh(void);

/* Sets the mask of a new thread, which has blocked all signals and had `real_mask` before. `inherited` is its
 * creator's masks_hidden. */
void masks_thread_begin(struct hidden_signals inherited, uint64_t real_mask);

/* Makes the real mask equal to the view plus `also`, for a new program to inherit. Returns whether
 * masks_refresh() must follow to undo that. */
bool masks_unhide(uint64_t also, bool stop_timer);

/* Handles a signal that has arrived although the host believes it blocked. Adds it to the real mask that
 * `context` restores, and makes it pending again. */
void masks_defer(int sig, siginfo_t *info, ucontext_t *context);

/* If the signal has interrupted a call in waits.c, stores the mask of that wait and returns true. The
 * signal's context holds only the mask from before the wait. */
bool waits_interrupted(const ucontext_t *context, uint64_t *mask);

#endif
