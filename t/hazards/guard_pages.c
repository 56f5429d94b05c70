// Imitates a collector that protects pages and handles the faults, and an interpreter that survives stack
// overflow. Each fault must reach its handler with the right address, and registers must come back whole.
#include "hazard.h"
#include <setjmp.h>
#include <sys/mman.h>

static char *page;
static sigjmp_buf overflow;
static volatile sig_atomic_t faults;

static void on_fault(int sig, siginfo_t *info, void *context)
{
	if (info->si_addr != page + 7)
		siglongjmp(overflow, sig);
	faults += context != NULL;
	mprotect(page, 1, PROT_READ | PROT_WRITE);
}

__attribute__((noinline)) static long recurse(long depth)
{
	volatile char room[4000] = { 1 };

	return depth < 0 ? 0 : recurse(depth + 1) + room[0];
}

int main(void)
{
	static char stack[64 << 10];
	struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO };
	double sum = 0;
	int rounds = 0;

	page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
	for (double end = cpu_seconds() + 0.2; cpu_seconds() < end; rounds++) {
		mprotect(page, 1, PROT_NONE);
		sum += 0.5;
		*(volatile char *)(page + 7) = 1;
		sum += 0.5;
	}
	CHECK(faults == rounds && sum == rounds);

	action.sa_flags |= SA_ONSTACK;
	CHECK(sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL) == 0);
	CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
	for (volatile int overflows = 0; overflows < 5; overflows++)
		if (!sigsetjmp(overflow, 1))
			FAIL("a stack of %ld frames", recurse(0));
	burn(0.05);
	return ok();
}
