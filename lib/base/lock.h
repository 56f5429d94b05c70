/* lock.h - locks that cannot hang the host. Signal-safe.
 *
 * A holder may vanish: by fork(), by longjmp() out of a signal handler, or stopped by a garbage
 * collector. So a lock holds the fork generation in which it was taken, and is free in any other;
 * and a waiter that runs out of patience marks it abandoned, after which attempts fail at once until
 * the holder comes back. What a lock guards must be usable wherever its holder stops. */
#ifndef LIB_BASE_LOCK_H
#define LIB_BASE_LOCK_H

#include "lib/base/base.h"

/* The state is the low four bits of the word; the rest is the user's. */
enum { LOCK_ABANDONED = 15, LOCK_BITS = 15 };

struct lock {
	_Atomic uint64_t word;
};

extern HIDDEN uint64_t lock_generation;

/* Points to a byte that is true as long as the process has had only one thread. */
extern HIDDEN const volatile char *single_threaded;

bool lock_wait(struct lock *lock, uint64_t *payload);

/* Takes the lock and stores the user's bits. Returns false if it is abandoned. */
INLINE bool lock_take_with(struct lock *lock, uint64_t *payload)
{
	uint64_t word = load_relaxed(&lock->word);

	*payload = word;
	if (likely(!(word & LOCK_BITS))) {
		if (*single_threaded) {
			store_relaxed(&lock->word, word | lock_generation);
			atomic_signal_fence(memory_order_seq_cst);
			return true;
		}
		if (likely(atomic_compare_exchange_strong(&lock->word, &word, word | lock_generation)))
			return true;
	}
	uint64_t awaited = 0;
	bool taken = lock_wait(lock, &awaited);

	*payload = awaited;
	return taken;
}

INLINE void lock_release_with(struct lock *lock, uint64_t payload)
{
	store_release(&lock->word, payload);
}

INLINE bool lock_take(struct lock *lock)
{
	uint64_t payload;

	return lock_take_with(lock, &payload);
}

INLINE void lock_release(struct lock *lock)
{
	lock_release_with(lock, 0);
}

/* Blocks all signals and takes the lock, so that no handler can find it held by its own thread. Stores the
 * mask for lock_release_masked(). If the lock is abandoned, it restores the mask and returns false. */
bool lock_take_masked(struct lock *lock, uint64_t *mask);
void lock_release_masked(struct lock *lock, uint64_t mask);

/* Waits a little longer each time. Returns false once some seconds have gone by. It counts rounds
 * and not time, which also passes while the whole process is stopped. */
bool lock_backoff(unsigned *rounds);

/* Frees every lock. For the child of a fork. */
void lock_forget_all(void);

#endif
