// Imitates a program whose threads do not come from pthread_create: C11's, and those of SIGEV_THREAD timers.
// They must be able to compute and allocate like any other.
#include "hazard.h"
#include <semaphore.h>
#include <threads.h>

static sem_t done;

static int c11(void *arg)
{
	burn(0.05);
	return *(int *)arg;
}

static void on_timer(union sigval value)
{
	burn(0.01);
	sem_post(value.sival_ptr);
}

int main(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &done };
	int wanted = -7, result = 0;
	timer_t timer;
	thrd_t thread;

	CHECK(thrd_create(&thread, c11, &wanted) == thrd_success);
	CHECK(thrd_join(thread, &result) == thrd_success && result == wanted);
	event.sigev_notify_function = on_timer;
	CHECK(sem_init(&done, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
	for (int i = 0; i < 10; i++) {
		CHECK(timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL) == 0);
		CHECK(sem_wait(&done) == 0);
	}
	return ok();
}
