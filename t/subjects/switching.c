/* switching.c - assembly without unwind tables, of the shapes that Go's runtime has. For x86-64. */
#include <stdlib.h>
#include <unistd.h>

#define FUNCTION(name, code)                                                                            \
	__asm__(".text\n.p2align 5, 0xcc\n.type " #name ", @function\n" #name ":\n" code ".size " #name \
		", . - " #name "\n.p2align 5, 0xcc")

void forwards(size_t size, void (*work)(size_t));
void comes_back(size_t size, void (*work)(size_t), char *const *top);
void stays_away(size_t size, void (*work)(size_t), char *const *top);

FUNCTION(forwards, "call *%rsi; ret\n");
FUNCTION(comes_back, "mov %rsp, own(%rip); mov (%rdx), %rsp; call *%rsi; mov own(%rip), %rsp; ret\n.local "
		     "own\n.comm own, 8\n");
FUNCTION(stays_away, "mov (%rdx), %rsp; push %rax; push %rax; call *%rsi; pop %rax; pop %rax; ret\n");

static void *volatile kept;

static __attribute__((noinline, force_align_arg_pointer)) void takes(size_t size)
{
	kept = malloc(size);
}

static __attribute__((noinline)) void takes_and_ends(size_t size)
{
	kept = malloc(size);
	_exit(0);
}

int main(void)
{
	static _Alignas(16) char stack[1 << 16];
	char *const top = stack + sizeof(stack) - 64;

	forwards(100, takes);
	comes_back(200, takes, &top);
	stays_away(400, takes_and_ends, &top);
	return 1;
}
