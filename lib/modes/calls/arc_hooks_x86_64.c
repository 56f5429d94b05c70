/* arc_hooks_x86_64.c - mcount, __fentry__ and the stubs of --count for x86-64. */
#include "lib/modes/calls/arc_hooks.h"

#include "lib/loader/exports.h"
#include "lib/record/recorder.h"

#include <cpuid.h>

_Static_assert(offsetof(struct arc_table, slots) == 32 && sizeof(struct arc_slot) == 32 &&
		       RECORDER_PAUSED == 1 && ARC_SPREAD == 0x10001 && ARCH_STUBS == 65536 &&
		       ARCH_STUB_BYTES == 12,
	       "the assembly spells these out");

/* VECTOR_STATES are the XSAVE components that libc may change: SSE, AVX and the three of AVX-512. */
enum { VECTOR_STATES = 0xe6, FXSAVE_BYTES = 512, XSAVE_HEADER_BYTES = 64 };

static __attribute__((used)) uint32_t saved_states; /* 0 on a CPU without XSAVE */
static __attribute__((used)) uint64_t saved_bytes = FXSAVE_BYTES + XSAVE_HEADER_BYTES;
static __attribute__((used)) const uint64_t golden_ratio = GOLDEN_RATIO;

void arc_hooks_start(void)
{
	unsigned a, b, c = 0, d;

	if (saved_states || !__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
		return;
	__asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
	saved_states = a & VECTOR_STATES;

	/* The save area ends with the last component. Components 0 and 1 lie in the part that FXSAVE has
	 * too. */
	unsigned last = 31U - (unsigned)__builtin_clz(saved_states | 1);

	if (last > 1) {
		__cpuid_count(0xd, last, a, b, c, d);
		saved_bytes = b + a;
	}
}

__asm__(".pushsection .text\n"

	/* Calls *%rax with the arguments r10 and r11, and keeps all other registers. */
	".type call_keeping_registers, @function\n"
	"call_keeping_registers:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9\n"
	"	mov %r10, %rdi\n"
	"	mov %r11, %rsi\n"
	"	sub saved_bytes(%rip), %rsp\n"
	"	and $-64, %rsp\n"
	"	mov %rax, %rcx\n"
	"	mov saved_states(%rip), %eax\n"
	"	xor %edx, %edx\n"
	"	test %eax, %eax\n"
	"	jz 1f\n"
	"	.irp at, 512, 520, 528, 536, 544, 552, 560, 568\n" /* XRSTOR checks the whole header */
	"	mov %rdx, \\at(%rsp)\n"
	"	.endr\n"
	"	xsave (%rsp)\n"
	"	call *%rcx\n"
	"	mov saved_states(%rip), %eax\n"
	"	xor %edx, %edx\n"
	"	xrstor (%rsp)\n"
	"	jmp 2f\n"
	"1:	fxsave (%rsp)\n"
	"	call *%rcx\n"
	"	fxrstor (%rsp)\n"
	"2:	lea -48(%rbp), %rsp\n"
	"	pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"
	"	pop %rbp\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size call_keeping_registers, . - call_keeping_registers\n"

	/* TALLY counts a call in the thread's table, or else calls `missed`. It uses no argument register,
	 * since saving and reloading one would delay the function. The three that it does use must be saved
	 * too: rax counts a variadic call's vector arguments, r10 may hold a static chain, and in mold's PLT
	 * r11 holds the number of the slot. */
	".macro TALLY table, missed, caller\n"
	"	testb $1, recorder_flags(%rip)\n"
	"	jnz 3f\n"
	"	mov %rax, -8(%rsp); mov %r10, -16(%rsp); mov %r11, -24(%rsp)\n"
	"	mov \\table@gottpoff(%rip), %rax\n"
	"	mov %fs:(%rax), %rax\n"
	"	test %rax, %rax\n"
	"	jz 5f\n"
	"	mov (%rax), %r10\n"
	"	mov (%r10), %r10d\n"
	"	imul $0x10001, (%rsp), %r11\n"
	"	add \\caller, %r11\n"
	"	add %r10, %r11\n"
	"	imul golden_ratio(%rip), %r11\n"
	"	shr $32, %r11\n"
	"1:	and 8(%rax), %r11d\n"
	"	cmp %r10d, 48(%rax, %r11); jne 4f\n"
	"	mov \\caller, %r10\n"
	"	cmp %r10, 32(%rax, %r11); jne 4f\n"
	"	mov (%rsp), %r10\n"
	"	cmp %r10, 40(%rax, %r11); jne 4f\n"
	"	mov sites_generation(%rip), %r10d\n"
	"	cmp %r10d, 52(%rax, %r11); jne 5f\n"
	"	mov 56(%rax, %r11), %rax\n"
	"	incq (%rax)\n"
	"2:	mov -8(%rsp), %rax; mov -16(%rsp), %r10; mov -24(%rsp), %r11\n"
	"3:	ret\n"
	"4:	mov (%rax), %r10\n"
	"	mov (%r10), %r10d\n"
	"	cmpq $0, 56(%rax, %r11)\n"
	"	lea 32(%r11), %r11d\n"
	"	jne 1b\n"
	"5:	mov \\caller, %r10\n"
	"	mov (%rsp), %r11\n"
	"	lea \\missed(%rip), %rax\n"
	"	sub $24, %rsp\n"
	"	.cfi_adjust_cfa_offset 24\n"
	"	call call_keeping_registers\n"
	"	add $24, %rsp\n"
	"	.cfi_adjust_cfa_offset -24\n"
	"	jmp 2b\n"
	".endm\n"

	".macro PG_HOOK name, caller\n"
	".globl \\name\n"
	".hidden \\name\n"
	".type \\name, @function\n"
	".p2align 6\n"
	"\\name:\n"
	"	.cfi_startproc\n"
	"	cmpb $0, pg_is_counting(%rip)\n"
	"	je 3f\n"
	"	TALLY pg_table, pg_missed, \\caller\n"
	"	.cfi_endproc\n"
	".size \\name, . - \\name\n"
	".endm\n"

	/* mcount is called after the function's prologue, and __fentry__ before it. */
	"PG_HOOK hook_mcount, 8(%rbp)\n"
	"PG_HOOK hook_fentry, 8(%rsp)\n"

	".type count_hook, @function\n"
	".p2align 6\n"
	"count_hook:\n"
	"	.cfi_startproc\n"
	"	TALLY count_table, count_missed, 8(%rsp)\n"
	"	.cfi_endproc\n"
	".size count_hook, . - count_hook\n"
	".popsection\n"

	".pushsection .text.unlikely.stubs, \"ax\", @progbits\n"
	".globl arch_stubs\n"
	".hidden arch_stubs\n"
	".type arch_stubs, @function\n"
	".p2align 4\n"
	"arch_stubs:\n"
	"	.cfi_startproc\n"
	"	.set .Lstub, 0\n"
	"	.rept 65536\n"
	"	call count_hook\n"
	"	jmp *count_targets + 8 * .Lstub(%rip)\n"
	"	int3\n"
	"	.set .Lstub, .Lstub + 1\n"
	"	.endr\n"
	"	.cfi_endproc\n"
	".size arch_stubs, . - arch_stubs\n"
	".popsection");

HIDDEN void hook_mcount(void);
HIDDEN void hook_fentry(void);
HOOK_WITH(pg, mcount, hook_mcount);
HOOK_WITH(pg, _mcount, hook_mcount);
HOOK_WITH(pg, __fentry__, hook_fentry);
