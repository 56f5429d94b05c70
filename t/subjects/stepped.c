/* stepped - single-steps through functions with every kind of frame, and allocates one byte at each
 * instruction, so that a heap profile has the stack of each. It prints the number of instructions. For
 * x86-64. */
#include "t/subjects/subject.h"

#include <alloca.h>
#include <stdarg.h>

#define KEPT __attribute__((noinline))

static volatile unsigned steps, choice;

static void on_step(int sig)
{
	(void)sig;
	keep(malloc(1)); // NOLINT(bugprone-signal-handler,cert-sig30-c): the stepped code does not allocate
	steps++;
}

static KEPT unsigned leaf(unsigned n)
{
	return n * choice + 1;
}

static KEPT unsigned recurses(unsigned n) // NOLINT(misc-no-recursion)
{
	return n < 2 ? leaf(n) : recurses(n - 1) * recurses(n - 2) + leaf(n);
}

static KEPT unsigned grows(unsigned n)
{
	keep(alloca(n + choice));
	return leaf(n) + 1;
}

static KEPT unsigned aligns(unsigned n)
{
	_Alignas(64) char room[200];

	keep(room);
	return leaf(n) + grows(n);
}

static KEPT unsigned many(unsigned count, ...)
{
	unsigned sum = 0;
	va_list rest;

	va_start(rest, count);
	while (count--)
		sum += leaf(va_arg(rest, unsigned));
	va_end(rest);
	return sum;
}

static unsigned (*volatile pointer)(unsigned) = aligns;

static KEPT unsigned chooses(unsigned n)
{
	unsigned sum = 0;

	for (unsigned i = 0; i < n; i++) {
		switch (i) {
		case 0:
			sum += recurses(3);
			break;
		case 1:
			sum ^= many(8, 1, 2, 3, 4, 5, 6, 7, 8);
			break;
		case 2:
			sum -= pointer(sum % 9);
			break;
		case 3:
			sum += (unsigned)getppid() * 0 + (unsigned)abs((int)leaf(2));
			break;
		case 4:
			sum *= leaf(3);
			break;
		default:
			sum += 7;
		}
	}
	return pointer(sum % 9);
}

static KEPT _Noreturn void never_returns(void)
{
	char room[300];

	for (;; choice++) {
		keep(room);
		if (chooses(6) * 0 + choice)
			kill(getpid(), SIGUSR1);
	}
}

static void on_end(int sig)
{
	dprintf(1, "%u\n", steps); // NOLINT(bugprone-signal-handler,cert-sig30-c)
	_exit(sig - SIGUSR1);
}

/* The processor traps after the instruction that follows popf. */
void start_stepping(void);
__asm__(".text; start_stepping: pushf; orl $0x100, (%rsp); popf; ret");

int main(void)
{
	CHECK(signal(SIGTRAP, on_step) != SIG_ERR && signal(SIGUSR1, on_end) != SIG_ERR);
	start_stepping();
	never_returns();
}
