/* arch_aarch64.c - the out-of-line half of arch.h for 64-bit Arm. */
#include "lib/base/arch.h"

#include "lib/base/sys.h"

#include <string.h>

#define LOAD_SIGRETURN 0xd2801168U /* mov x8, 139 */
#define SYSTEM_CALL 0xd4000001U    /* svc 0 */
#define JUMP_TO_X17 0xd61f0220U    /* br x17 */
#define PUSH_X16_X30 0xa9bf7bf0U   /* stp x16, x30, [sp, -16]! */
#define EXTRA_RECORD 0x45585401U

enum { INSTRUCTION = 4, PLT_ENTRY_BYTES = 32 };

/* The context has x0 to x30, sp and pc in a row. */
const uintptr_t *arch_context_slot(const ucontext_t *context, unsigned reg)
{
	return (const uintptr_t *)((const char *)&context->uc_mcontext + offsetof(mcontext_t, regs)) + reg;
}

static bool has_instruction(uintptr_t address, uint32_t instruction)
{
	return sys_readable(address & -sizeof(address)) && *(const uint32_t *)address == instruction;
}

/* The trampoline has two instructions. A handler returns to the first, and a sample may find the thread at
 * either. */
bool arch_is_trampoline(uintptr_t pc)
{
	uintptr_t at = pc & -(uintptr_t)INSTRUCTION;

	if (pc != at && has_instruction(at, SYSTEM_CALL))
		at -= INSTRUCTION;
	return has_instruction(at, LOAD_SIGRETURN) && has_instruction(at + INSTRUCTION, SYSTEM_CALL);
}

/* The first entry pushes two words, the second of them the return address, which also stays in its register.
 */
int arch_pushed_by_plt(uintptr_t pc)
{
	uintptr_t at = pc - 1;

	while (at % INSTRUCTION == 0 && at < pc - 1 + PLT_ENTRY_BYTES && !has_instruction(at, JUMP_TO_X17))
		at += INSTRUCTION;
	if (at % INSTRUCTION || at >= pc - 1 + PLT_ENTRY_BYTES)
		return -1;

	uintptr_t push = at - sizeof(uint32_t[4]);

	return push < pc - 1 && has_instruction(push, PUSH_X16_X30) ? 16 : 0;
}

/* From the lowest address up, the kernel's frame holds the siginfo, the context with its records, and a frame
 * record. */
uintptr_t arch_signal_frame(const struct delivery *delivery)
{
	return (uintptr_t)delivery->context - sizeof(siginfo_t);
}

/* Large SVE registers lie beyond the context, and its extra_context record points at them. That pointer must
 * move too. */
void arch_move_signal_frame(struct delivery *delivery, uintptr_t end, intptr_t shift)
{
	uintptr_t start = arch_signal_frame(delivery);

	memcpy((char *)start + shift, (const void *)start, end - start);
	delivery->info = (siginfo_t *)((char *)delivery->info + shift);
	delivery->context = (ucontext_t *)((char *)delivery->context + shift);

	struct record {
		uint32_t magic, size;
		intptr_t data;
	} *record = (struct record *)delivery->context->uc_mcontext.__reserved;

	for (; record->magic && record->size; record = (struct record *)((char *)record + record->size))
		if (record->magic == EXTRA_RECORD)
			record->data += shift;
}

/* A slot is loaded into a register before it is called, so a call looks like any other use. */
bool arch_only_calls_through(uintptr_t slot, uintptr_t start, size_t size)
{
	(void)slot, (void)start, (void)size;
	return false;
}

uintptr_t arch_thread_pointer(void)
{
	return (uintptr_t)__builtin_thread_pointer();
}

void arch_init_thread_block(uintptr_t pointer)
{
	*(uintptr_t *)pointer = *(const uintptr_t *)arch_thread_pointer();
}

_Static_assert(offsetof(struct forwarded_call, caller) == 80 && sizeof(struct forwarded_call) <= 112 &&
		       sizeof(siginfo_t) == 128 && offsetof(ucontext_t, uc_mcontext.regs[ARCH_FP]) == 416,
	       "the assembly spells these out");

__asm__(".pushsection .text\n"
	".p2align 2\n"
	".globl arch_forward, arch_call_on_stack, arch_call_with_words, arch_enter_handler, "
	"arch_handler_unblocked\n"
	".hidden arch_forward, arch_call_on_stack, arch_call_with_words, arch_enter_handler, "
	"arch_handler_unblocked\n"

	".macro FORWARDED move\n"
	"	\\move x0, x1, [sp, 16]; \\move x2, x3, [sp, 32]; \\move x4, x5, [sp, 48]\n"
	"	\\move x6, x7, [sp, 64]; \\move x8, x16, [sp, 80]\n"
	"	\\move q0, q1, [sp, 128]; \\move q2, q3, [sp, 160]; \\move q4, q5, [sp, 192]\n"
	"	\\move q6, q7, [sp, 224]\n"
	".endm\n"

	/* x17 has the function that chooses. */
	".type arch_forward, %function\n"
	"arch_forward:\n"
	"	.cfi_startproc\n"
	"	stp x29, x30, [sp, -256]!\n"
	"	.cfi_def_cfa_offset 256\n"
	"	.cfi_offset 29, -256\n"
	"	.cfi_offset 30, -248\n"
	"	FORWARDED stp\n"
	"	add x0, sp, 256\n"
	"	stp x30, x0, [sp, 96]\n"
	"	str x29, [sp, 112]\n"
	"	mov x29, sp\n"
	"	add x0, sp, 16\n"
	"	blr x17\n"
	"	mov x17, x0\n"
	"	FORWARDED ldp\n"
	"	ldp x29, x30, [sp], 256\n"
	"	.cfi_def_cfa_offset 0\n"
	"	.cfi_restore 29\n"
	"	.cfi_restore 30\n"
	"	br x17\n"
	"	.cfi_endproc\n"
	".size arch_forward, . - arch_forward\n"

	".type arch_call_on_stack, %function\n"
	"arch_call_on_stack:\n"
	"	.cfi_startproc\n"
	"	stp x29, x30, [sp, -16]!\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset 29, -16\n"
	"	.cfi_offset 30, -8\n"
	"	mov x29, sp\n"
	"	.cfi_def_cfa_register 29\n"
	"	and sp, x2, -16\n"
	"	mov x2, x0\n"
	"	mov x0, x1\n"
	"	blr x2\n"
	"	mov sp, x29\n"
	"	ldp x29, x30, [sp], 16\n"
	"	.cfi_def_cfa 31, 0\n"
	"	.cfi_restore 29\n"
	"	.cfi_restore 30\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size arch_call_on_stack, . - arch_call_on_stack\n"

	".type arch_call_with_words, %function\n"
	"arch_call_with_words:\n"
	"	.cfi_startproc\n"
	"	stp x29, x30, [sp, -16]!\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset 29, -16\n"
	"	.cfi_offset 30, -8\n"
	"	mov x29, sp\n"
	"	.cfi_def_cfa_register 29\n"
	"	mov x9, x2\n"
	"	mov x16, x4\n"
	"	subs x3, x3, 6\n"
	"	b.ls 2f\n"
	"	sub x10, sp, x3, lsl 3\n"
	"	and sp, x10, -16\n"
	"	add x10, x9, 48\n"
	"1:	subs x3, x3, 1\n"
	"	ldr x11, [x10, x3, lsl 3]\n"
	"	str x11, [sp, x3, lsl 3]\n"
	"	b.ne 1b\n"
	"2:	ldp x2, x3, [x9]\n"
	"	ldp x4, x5, [x9, 16]\n"
	"	ldp x6, x7, [x9, 32]\n"
	"	blr x16\n"
	"	mov sp, x29\n"
	"	ldp x29, x30, [sp], 16\n"
	"	.cfi_def_cfa 31, 0\n"
	"	.cfi_restore 29\n"
	"	.cfi_restore 30\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size arch_call_with_words, . - arch_call_with_words\n"

	/* The signal mask is set only after the switch of stacks, since from then on another signal may
	 * overwrite the old stack. The context's own x29 and x30 serve as the frame record. */
	".type arch_enter_handler, %function\n"
	"arch_enter_handler:\n"
	"	.cfi_startproc\n"
	"	mov w19, w1\n"
	"	ldp x16, x20, [x0]\n"
	"	ldp x21, x22, [x0, 16]\n"
	"	add x29, x21, 416\n"
	"	adr x30, 1f\n"
	"	sub sp, x21, 128 + 16\n"
	"	.cfi_def_cfa_offset 16\n"
	"	str x22, [sp]\n"
	"	mov x0, 2\n" /* rt_sigprocmask(SIG_SETMASK, mask, NULL, 8) */
	"	mov x1, sp\n"
	"	mov x2, 0\n"
	"	mov x3, 8\n"
	"	mov x8, 135\n"
	"	svc 0\n"
	"arch_handler_unblocked:\n"
	"	add sp, sp, 16\n"
	"	.cfi_def_cfa_offset 0\n"
	"	mov w0, w19\n"
	"	mov x1, x20\n"
	"	mov x2, x21\n"
	"	br x16\n"
	"	.cfi_endproc\n"
	".size arch_enter_handler, . - arch_enter_handler\n"

	/* This is a copy of the kernel's signal trampoline. Unwinders recognise it by its instructions, but
	 * only if no unwind table covers the instruction before it, which is why there is a nop. */
	"	nop\n"
	"1:	mov x8, 139\n"
	"	svc 0\n"
	".popsection");
