#include "lib/arch/calls.h"

#include "lib/core/recorder.h"

#include <cpuid.h>

_Static_assert(offsetof(struct arc_table, slots) == 32 && sizeof(struct arc_slot) == 32 && HOLD_PAUSED == 1 &&
		       ARC_SPREAD == 0x10001 && ARCH_STUBS == 65536,
	       "the assembly spells these out");

/* The XSAVE components that code of libc's may change: SSE, AVX and the three of AVX-512. */
enum { VECTOR_STATES = 0xe6, FXSAVE_BYTES = 512, XSAVE_HEADER_BYTES = 64 };

static __attribute__((used)) uint32_t saved_states; /* 0 on a CPU without XSAVE */
static __attribute__((used)) uint64_t saved_bytes = FXSAVE_BYTES + XSAVE_HEADER_BYTES;
static __attribute__((used)) const uint64_t golden_ratio = GOLDEN_RATIO;

void arch_calls_start(void)
{
	unsigned a, b, c = 0, d;

	if (saved_states || !__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
		return;
	__asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
	saved_states = a & VECTOR_STATES;

	/* Later components lie higher. The first two are in the part that FXSAVE has too. */
	unsigned last = 31U - (unsigned)__builtin_clz(saved_states | 1);

	if (last > 1) {
		__cpuid_count(0xd, last, a, b, c, d);
		saved_bytes = b + a;
	}
}

__asm__(".pushsection .text\n"

	/* Calls *%rax, and keeps all registers but the five that TALLY has saved. */
	".type call_keeping_registers, @function\n"
	"call_keeping_registers:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	push %r8; push %r9; push %r10; push %r11\n"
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
	"2:	lea -32(%rbp), %rsp\n"
	"	pop %r11; pop %r10; pop %r9; pop %r8\n"
	"	pop %rbp\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size call_keeping_registers, . - call_keeping_registers\n"

	/* r10 may hold a static chain, and in mold's PLT r11 holds the number of the slot. */
	".macro TALLY table, missed, caller\n"
	"	testb $1, recorder_holds(%rip)\n"
	"	jnz 3f\n"
	"	mov %rax, -8(%rsp); mov %rcx, -16(%rsp); mov %rdx, -24(%rsp)\n"
	"	mov %rsi, -32(%rsp); mov %rdi, -40(%rsp)\n"
	"	mov \\table@gottpoff(%rip), %rax\n"
	"	mov %fs:(%rax), %rax\n"
	"	mov \\caller, %rdi\n"
	"	mov (%rsp), %rsi\n"
	"	test %rax, %rax\n"
	"	jz 5f\n"
	"	mov (%rax), %rdx\n"
	"	mov (%rdx), %edx\n"
	"	imul $0x10001, %rsi, %rcx\n"
	"	add %rdi, %rcx\n"
	"	add %rdx, %rcx\n"
	"	imul golden_ratio(%rip), %rcx\n"
	"	shr $32, %rcx\n"
	"1:	and 8(%rax), %ecx\n"
	"	cmp %rdi, 32(%rax, %rcx); jne 4f\n"
	"	cmp %rsi, 40(%rax, %rcx); jne 4f\n"
	"	cmp %edx, 48(%rax, %rcx); jne 4f\n"
	"	mov sites_generation(%rip), %edx\n"
	"	cmp %edx, 52(%rax, %rcx); jne 5f\n"
	"	mov 56(%rax, %rcx), %rax\n"
	"	incq (%rax)\n"
	"2:	mov -8(%rsp), %rax; mov -16(%rsp), %rcx; mov -24(%rsp), %rdx\n"
	"	mov -32(%rsp), %rsi; mov -40(%rsp), %rdi\n"
	"3:	ret\n"
	"4:	cmpq $0, 56(%rax, %rcx)\n"
	"	lea 32(%rcx), %ecx\n"
	"	jne 1b\n"
	"5:	sub $40, %rsp\n"
	"	.cfi_adjust_cfa_offset 40\n"
	"	lea \\missed(%rip), %rax\n"
	"	call call_keeping_registers\n"
	"	add $40, %rsp\n"
	"	.cfi_adjust_cfa_offset -40\n"
	"	jmp 2b\n"
	".endm\n"

	".macro PG_HOOK name, index, caller\n"
	".globl \\name\n"
	".type \\name, @function\n"
	".p2align 6\n"
	"\\name:\n"
	"	.cfi_startproc\n"
	"	cmpb $0, pg_is_counting(%rip)\n"
	"	je 6f\n"
	"	TALLY pg_table, pg_missed, \\caller\n"
	"6:	cmpq $0, pg_forward + 8 * \\index(%rip)\n"
	"	je 3b\n"
	"	jmp *pg_forward + 8 * \\index(%rip)\n"
	"	.cfi_endproc\n"
	".size \\name, . - \\name\n"
	".endm\n"

	/* One is called after the function's prologue, the other before it. */
	"PG_HOOK mcount, 0, 8(%rbp)\n"
	"PG_HOOK __fentry__, 1, 8(%rsp)\n"
	".globl _mcount\n"
	".set _mcount, mcount\n"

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
	"arch_stubs:\n"
	"	.cfi_startproc\n"
	"	.set .Lstub, 0\n"
	"	.rept 65536\n"
	"	call count_hook\n"
	"	jmp *count_targets + 8 * .Lstub(%rip)\n"
	"	.set .Lstub, .Lstub + 1\n"
	"	.endr\n"
	"	.cfi_endproc\n"
	".size arch_stubs, . - arch_stubs\n"
	".popsection");
