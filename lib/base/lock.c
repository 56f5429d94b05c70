/* lock.c - the slow paths of lock.h. */
#include "lib/base/lock.h"

#include "lib/base/sys.h"

enum { SPINS = 200, SHORT_SLEEPS = 100, LONG_SLEEPS = 3000 };

extern char __libc_single_threaded __attribute__((weak)); /* glibc 2.32 */

static const char unknown = false;

HOT_DATA uint64_t lock_generation = 1;
HOT_DATA const volatile char *single_threaded = &unknown;

void lock_start(void)
{
	if (&__libc_single_threaded)
		single_threaded = &__libc_single_threaded;
}

void lock_expect_threads(void)
{
	single_threaded = &unknown;
}

bool lock_backoff(unsigned *rounds)
{
	++*rounds;
	if (*rounds < SPINS)
		arch_relax();
	else
		sys_sleep_ns(*rounds < SPINS + SHORT_SLEEPS ? 10000 : NS_PER_MS);
	return *rounds < SPINS + SHORT_SLEEPS + LONG_SLEEPS;
}

bool lock_wait(struct lock *lock, uint64_t *payload)
{
	for (unsigned rounds = 0;;) {
		uint64_t word = load_relaxed(&lock->word), state = word & LOCK_BITS;

		*payload = word - state;
		if (state == LOCK_ABANDONED)
			return false;
		if (state != lock_generation) {
			if (atomic_compare_exchange_weak(&lock->word, &word, *payload | lock_generation))
				return true;
		} else if (!lock_backoff(&rounds)) {
			atomic_compare_exchange_strong(&lock->word, &word, *payload | LOCK_ABANDONED);
		}
	}
}

bool lock_take_masked(struct lock *lock, uint64_t *mask)
{
	*mask = sys_block_signals();
	if (lock_take(lock))
		return true;
	sys_restore_signals(*mask);
	return false;
}

void lock_release_masked(struct lock *lock, uint64_t mask)
{
	lock_release(lock);
	sys_restore_signals(mask);
}

void lock_forget_all(void)
{
	lock_generation = lock_generation % (LOCK_ABANDONED - 1) + 1;
}
