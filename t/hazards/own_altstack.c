// Imitates runtimes that bring their own signal stack: a roomy one, a tiny one, and one that is freed.
// Handlers must run where they would alone, and no sample may land on any of them.
#include "hazard.h"
#include <sys/mman.h>

enum { BYTES = 64 << 10 };

static char *stack;
static volatile sig_atomic_t depth, was_on_it, calls;

static void on_signal(int sig)
{
	volatile char here[256] = { 1 };
	stack_t seen;

	was_on_it = (char *)here > stack && (char *)here < stack + BYTES;
	CHECK(sigaltstack(NULL, &seen) == 0 && !!(seen.ss_flags & SS_ONSTACK) == was_on_it);
	if (was_on_it)
		CHECK(sigaltstack(&seen, NULL) == -1 && errno == EPERM);
	if (depth++ == 0)
		raise(sig);
	spin(20000000);
	depth--;
	calls += here[0];
}

/* Without an alternate stack, SA_ONSTACK means nothing and the whole of the thread's stack is there. */
static void on_signal_greedy(int sig)
{
	char room[1 << 20];

	keep(memset(room, sig, sizeof(room)));
}

static void set_stack(size_t size, int flags)
{
	stack_t wanted = { .ss_sp = stack, .ss_size = size, .ss_flags = flags }, seen;

	CHECK(sigaltstack(&wanted, NULL) == 0 && sigaltstack(NULL, &seen) == 0);
	CHECK(seen.ss_flags == flags && (flags || (seen.ss_sp == stack && seen.ss_size == size)));
}

static void *worker(void *arg)
{
	struct sigaction action = { .sa_handler = on_signal_greedy, .sa_flags = SA_ONSTACK | SA_NODEFER };
	volatile double kept = 1.5;
	stack_t seen;

	CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE && !seen.ss_size);
	CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);

	stack = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	action.sa_handler = on_signal;
	calls = 0;
	set_stack(BYTES, 0);
	CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0 && was_on_it && calls == 2);
	set_stack(BYTES, SS_DISABLE);
	CHECK(raise(SIGUSR1) == 0 && !was_on_it && calls == 4 && kept == 1.5);
	CHECK(sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = 16 }, NULL) == -1 && errno == ENOMEM);

	memset(stack, 0, BYTES);
	if (sigaltstack(&(stack_t){ .ss_sp = stack + 8192, .ss_size = 2048 }, NULL) == 0)
		burn(0.05);
	for (size_t i = 0; i < BYTES; i++)
		CHECK(!stack[i]);
	set_stack(BYTES, 0);
	CHECK(munmap(stack, BYTES) == 0);
	burn(0.05);
	return arg;
}

int main(void)
{
	worker(NULL);
	join(start(worker, NULL));
	return ok();
}
