/* start-files.c - single-steps through the functions that the start files put into every program, and
 * allocates one byte at each instruction. It prints the number of instructions. For x86-64. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

typedef void function(void);

extern function _init, _fini, *__init_array_start[], *__fini_array_start[];

static void *volatile block;
static volatile unsigned steps;

static void on_step(int sig)
{
	(void)sig;
	block = malloc(1); // NOLINT(bugprone-signal-handler,cert-sig30-c): the stepped code does not allocate
	steps++;
}

/* Built with a frame pointer, so that a wrong one from the stepped function breaks the stack. */
static __attribute__((noinline)) void step_through(function *stepped)
{
	__asm__ volatile("pushf; orl $0x100, (%%rsp); popf" ::: "cc", "memory");
	stepped();
	__asm__ volatile("pushf; andl $~0x100, (%%rsp); popf" ::: "cc", "memory");
}

int main(void)
{
	signal(SIGTRAP, on_step);
	step_through(_init);
	step_through(__init_array_start[0]);
	step_through(__fini_array_start[0]);
	step_through(_fini);
	printf("%u\n", steps);
	return 0;
}
