// Imitates a pool that cancels its workers, both at cancellation points and at any instruction.
// Every clean-up must run, and an allocation must not become a cancellation point.
#include "hazard.h"

static _Atomic int started, cleaned, passed;

static void clean(void *arg)
{
	churn(100);
	cleaned += arg == NULL;
}

static void *deferred(void *arg)
{
	pthread_cleanup_push(clean, arg);
	started++;
	pthread_cancel(pthread_self());
	for (int i = 0; i < 2000; i++)
		churn(16 + i * 64);
	spin(2000000);
	passed++;
	pthread_testcancel();
	pthread_cleanup_pop(0);
	return NULL;
}

static void *asynchronous(void *arg)
{
	pthread_cleanup_push(clean, arg);
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	started++;
	for (;;)
		spin(100000);
	pthread_cleanup_pop(0);
}

int main(void)
{
	for (int round = 1; round <= 30; round++) {
		pthread_t first = start(deferred, NULL), second = start(asynchronous, NULL);

		while (started < 2 * round)
			sched_yield();
		burn(0.003);
		CHECK(pthread_cancel(second) == 0);
		CHECK(join(first) == PTHREAD_CANCELED && join(second) == PTHREAD_CANCELED);
		CHECK(cleaned == 2 * round && passed == round);
	}
	return ok();
}
