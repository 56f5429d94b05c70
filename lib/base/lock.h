/* lock.h - locks that cannot hang the host. Signal-safe.
 *
 * The holder of a lock may vanish: it does not exist in the child of a fork(), it may longjmp() out of a
 * signal handler, or a garbage collector may stop it. So a taken lock stores the fork generation in which it
 * was taken, and counts as free in any other. A waiter that has waited for some seconds marks the lock as
 * abandoned, and from then on attempts fail at once until the holder releases it. Whatever a lock guards must
 * be usable wherever its holder stops. */
#ifndef LIB_BASE_LOCK_H
#define LIB_BASE_LOCK_H

#include "lib/base/base.h"

/* The low four bits of the word are the state: 0 for free, a fork generation, or LOCK_ABANDONED. The other
 * bits are a payload that the lock's user may keep there. */
enum { LOCK_ABANDONED = 15, LOCK_BITS = 15 };

struct lock {
	_Atomic uint64_t word;
};

extern HIDDEN uint64_t lock_generation;

/* Points to a byte that is true as long as the process has had only one thread. It is false before
 * lock_start(), and from lock_expect_threads() on, which is for threads that glibc does not know of. */
extern HIDDEN const volatile char *single_threaded;

void lock_start(void);
void lock_expect_threads(void);

/* The slow path of lock_take_with(). */
bool lock_wait(struct lock *lock, uint64_t *payload);

/* Takes the lock, and stores its payload in *payload. Returns false if the lock is abandoned. */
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

/* Waits a little, and longer as *rounds grows from 0. Returns false once it has waited for some seconds in
 * all. It counts rounds and not time, since time also passes while the whole process is stopped. */
bool lock_backoff(unsigned *rounds);

/* Frees every lock by starting a new generation. The caller must be the only thread, as in the child of a
 * fork. */
void lock_forget_all(void);

#endif
