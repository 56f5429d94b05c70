/* masks.h - the host's view of each thread's signal mask. Signal-safe; everything is per thread.
 *
 * A thread that blocks everything must still be sampled, and still leave a dump if it faults. So as long as
 * the host has no handler for them, SIGPROF and the faults stay open and only seem blocked: they are hidden.
 */
#ifndef LIB_SIGNALS_MASKS_H
#define LIB_SIGNALS_MASKS_H

#include "lib/base/sys.h"

#include <string.h>

/* The kernel restores masks without telling us: on a handler's return, in siglongjmp() and swapcontext().
 * So what is hidden counts only while a witness, SIGSTKFLT, is really blocked. Nothing sends that one. */
struct hidden_signals {
	uint64_t signals;
	bool has_own_marker; /* the host has not blocked it */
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

/* Given the kernel's mask: the signals that only seem blocked, and the whole mask as the host sees it. */
uint64_t masks_hides(uint64_t real_mask);
uint64_t masks_view(uint64_t real_mask);

/* Decides anew what is hidden, given the kernel's mask or asking for it. The view stays the same. */
void masks_renew(uint64_t real_mask);
void masks_refresh(void);

/* For a new thread that has blocked all signals, and had `real_mask` before. */
void masks_thread_begin(struct hidden_signals inherited, uint64_t real_mask);

/* Really blocks what the host's view has, and `also`. Returns whether masks_refresh() must follow. */
bool masks_unhide(uint64_t also, bool stop_timer);

/* A hidden signal has arrived for the host: blocks it in earnest and makes it pending again. */
void masks_defer(int sig, siginfo_t *info, ucontext_t *context);

/* If the signal has interrupted a call in waits.c, stores the mask of that wait and returns true. The
 * signal's context holds only the mask from before the wait. */
bool waits_interrupted(const ucontext_t *context, uint64_t *mask);

#endif
