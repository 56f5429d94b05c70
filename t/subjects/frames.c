/* frames - allocates and computes under every kind of frame, in a seeded random nesting.
 * Consecutive stacks often differ in one outer frame only, which is what could fool the reuse of the last
 * stack. */
#include "t/subjects/subject.h"

#include <alloca.h>

typedef void kind(uint64_t choices, int depth);

void go_on(uint64_t choices, int depth);
kind odd_base, odd_save, odd_both; /* odd_both is an odd_base whose base is saved by odd_save */

#define PLAIN(name)                                         \
	static FRAME void name(uint64_t choices, int depth) \
	{                                                   \
		go_on(choices, depth);                      \
	}
PLAIN(left)
PLAIN(right)

static FRAME void variable(uint64_t choices, int depth)
{
	keep(alloca(16 + (choices >> 58) % 3 * 16));
	go_on(choices, depth);
}

/* gcc finds this one's caller through a pointer that it has saved: a DWARF expression. */
static FRAME void realigned(uint64_t choices, int depth)
{
	_Alignas(128) char vector[128];

	keep(vector);
	keep(alloca(16 + (choices >> 60) * 16));
	go_on(choices, depth);
}

static FRAME void vast(uint64_t choices, int depth)
{
	char room[9 << 20];

	keep(room);
	go_on(choices, depth);
}

static __thread struct {
	uint64_t choices;
	int depth;
} passed;

static FRAME int compare(const void *a, const void *b)
{
	go_on(passed.choices, passed.depth);
	return a < b;
}

static FRAME void through_libc(uint64_t choices, int depth)
{
	int pair[2] = { 0 };

	passed.choices = choices;
	passed.depth = depth;
	qsort(pair, 2, sizeof(*pair), compare);
}

static FRAME void on_signal(int sig)
{
	(void)sig;
	go_on(passed.choices, passed.depth);
}

static FRAME void through_signal(uint64_t choices, int depth)
{
	passed.choices = choices;
	passed.depth = depth;
	raise(SIGUSR1);
}

#ifdef __x86_64__
/* As Intel's compilers write them: a frame based on rbx, and one that saves rbx below a rounded address. */
__asm__(".text\n.globl odd_base, odd_save, odd_both\n"
	".macro based name, callee\n"
	"\\name: .cfi_startproc\n"
	"push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
	"mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
	"and $-64, %rsp; call \\callee\n"
	"mov %rbx, %rsp; pop %rbx; .cfi_def_cfa %rsp, 8; .cfi_restore %rbx\n"
	"ret; .cfi_endproc\n"
	".endm\n"
	"based odd_base, go_on\n"
	"based odd_both, odd_save\n"
	"odd_save: .cfi_startproc\n"
	"push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
	"mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
	"and $-128, %rsp; push %rbx; push %rbx\n"
	/* rbx is at ((CFA - 16) & -128) - 8 */
	".cfi_escape 0x10, 3, 8, 0x40, 0x1c, 0x09, 0x80, 0x1a, 0x09, 0xf8, 0x22\n"
	"xor %ebx, %ebx; call go_on\n"
	"mov (%rsp), %rbx; .cfi_restore %rbx\n"
	"leave; .cfi_def_cfa %rsp, 8; .cfi_restore %rbp\n"
	"ret; .cfi_endproc\n");
#else
/* A frame based on x19, and one that saves x19 and fp, apart from its return address. */
__asm__(".text\n.globl odd_base, odd_save, odd_both\n"
	".macro based name, callee\n"
	"\\name: .cfi_startproc\n"
	"stp x19, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 19, -16; .cfi_offset 30, -8\n"
	"mov x19, sp; .cfi_def_cfa_register 19\n"
	"and sp, x19, -64; bl \\callee\n"
	"mov sp, x19; ldp x19, x30, [sp], 16; .cfi_def_cfa 31, 0; .cfi_restore 19; .cfi_restore 30\n"
	"ret; .cfi_endproc\n"
	".endm\n"
	"based odd_base, go_on\n"
	"based odd_both, odd_save\n"
	"odd_save: .cfi_startproc\n"
	"str x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset 30, -32\n"
	"stp x19, x29, [sp, 16]; .cfi_offset 19, -16; .cfi_offset 29, -8\n"
	"mov x19, 0; mov x29, 0; bl go_on\n"
	"ldp x19, x29, [sp, 16]; .cfi_restore 19; .cfi_restore 29\n"
	"ldr x30, [sp], 32; .cfi_def_cfa_offset 0; .cfi_restore 30\n"
	"ret; .cfi_endproc\n");
#endif

FRAME void go_on(uint64_t choices, int depth)
{
	static kind *const kinds[] = { left,      right,    left,  right,        variable,       variable,
				       realigned, vast,     left,  through_libc, through_signal, odd_base,
				       odd_both,  odd_save, right, realigned };
	struct timespec now;

	if (depth) {
		kinds[choices % COUNT(kinds)](choices >> 4 | (choices & 0xffULL << 56), depth - 1);
		return;
	}
	free(malloc(1));
	for (int i = 0; i < 100; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

static void *run(void *arg)
{
	uint64_t random = 1, choices = 0;

	for (int i = 0; i < 20000; i++) {
		random = random * 6364136223846793005U + 1442695040888963407U;
		choices ^= (random >> 60) << (random >> 40) % 16 * 4;
		go_on(choices, (int)(i / 100 % 9));
	}
	return arg;
}

int main(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	CHECK(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_NODEFER },
			NULL) == 0);
	CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 128 << 20) == 0);
	CHECK(pthread_create(&thread, &attributes, run, NULL) == 0);
	join(thread);
	return ok();
}
