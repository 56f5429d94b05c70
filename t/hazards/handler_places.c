// Imitates runtimes whose handlers run on coroutines, leave by swapcontext, or end a sigsuspend.
// Each must get the stack and the mask that the kernel would have given it.
#include "hazard.h"
#include <setjmp.h>
#include <ucontext.h>

#define AUTODISARM (1U << 31)

static ucontext_t home, fibre;
static char fibre_stack[2 << 20], alternate[64 << 10];
static sigset_t in_handler;

static void handle(int sig, void (*handler)(int))
{
	CHECK(sigaction(sig, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK }, NULL) ==
	      0);
}

static void greedy(int sig)
{
	char room[1 << 20];

	CHECK((uintptr_t)room - (uintptr_t)fibre_stack < sizeof(fibre_stack));
	keep(memset(room, sig, sizeof(room)));
}

static void raise_first(void)
{
	raise(SIGUSR1);
}

static void on_fibre(void (*body)(void))
{
	CHECK(getcontext(&fibre) == 0);
	fibre.uc_stack = (stack_t){ .ss_sp = fibre_stack, .ss_size = sizeof(fibre_stack) };
	fibre.uc_link = &home;
	makecontext(&fibre, body, 0);
	CHECK(swapcontext(&home, &fibre) == 0);
}

static void note_mask(int sig)
{
	char room[2000];

	keep(memset(room, sig, sizeof(room)));
	sigprocmask(SIG_BLOCK, NULL, &in_handler);
}

static void raise_second(void)
{
	raise(SIGUSR2);
}

static void leave_and_return(int sig)
{
	volatile int mine = sig;

	on_fibre(raise_second);
	CHECK(mine == sig);
}

static void set_only(sigset_t *set, int first, int second)
{
	CHECK(sigemptyset(set) == 0 && sigaddset(set, first) == 0 && sigaddset(set, second) == 0);
}

static void masks(void)
{
	sigset_t blocked, waiting;
	sigjmp_buf before;

	if (!sigsetjmp(before, 1)) {
		handle(SIGUSR1, note_mask);
		set_only(&blocked, SIGUSR1, SIGPROF);
		set_only(&waiting, SIGUSR2, SIGALRM);
		CHECK(sigprocmask(SIG_BLOCK, &blocked, NULL) == 0 && raise(SIGUSR1) == 0 &&
		      sigsuspend(&waiting) == -1);
		CHECK(sigismember(&in_handler, SIGALRM) && !sigismember(&in_handler, SIGPROF));
		CHECK(sigprocmask(SIG_BLOCK, NULL, &waiting) == 0 && !memcmp(&waiting, &blocked, 8));
		siglongjmp(before, 1);
	}
	CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGPROF));
}

int main(void)
{
	stack_t wanted = { .ss_sp = alternate, .ss_size = sizeof(alternate), .ss_flags = (int)AUTODISARM };

	handle(SIGUSR1, greedy);
	on_fibre(raise_first);
	masks();
	handle(SIGUSR1, leave_and_return);
	handle(SIGUSR2, note_mask);
	CHECK(sigaltstack(&wanted, NULL) == 0 && raise(SIGUSR1) == 0);
	burn(0.05);
	return ok();
}
