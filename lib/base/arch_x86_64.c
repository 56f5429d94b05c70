/* arch_x86_64.c - the out-of-line half of arch.h for x86-64. */
#include "lib/base/arch.h"

#include <string.h>

const uintptr_t *arch_context_slot(const ucontext_t *context, unsigned reg)
{
	static const uint8_t slots[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP };

	return (const uintptr_t *)&context->uc_mcontext.gregs[slots[reg]];
}

/* On x86-64, both the signal trampoline and the PLT have unwind tables. */
bool arch_is_trampoline(uintptr_t pc)
{
	(void)pc;
	return false;
}

bool arch_is_bare_plt(uintptr_t pc)
{
	(void)pc;
	return false;
}

/* From the lowest address up, the kernel's frame holds the trampoline's address, the context, the siginfo and
 * the vector registers. */
uintptr_t arch_signal_frame(const struct delivery *delivery)
{
	return (uintptr_t)delivery->context - sizeof(void *);
}

static void *shifted(void *pointer, intptr_t shift)
{
	return pointer ? (char *)pointer + shift : NULL;
}

void arch_move_signal_frame(struct delivery *delivery, uintptr_t end, intptr_t shift)
{
	uintptr_t start = arch_signal_frame(delivery);

	memcpy((char *)start + shift, (const void *)start, end - start);
	delivery->info = shifted(delivery->info, shift);
	delivery->context = shifted(delivery->context, shift);
	delivery->context->uc_mcontext.fpregs = shifted(delivery->context->uc_mcontext.fpregs, shift);
}

__asm__(".pushsection .text\n"
	".globl arch_call_on_stack, arch_enter_handler\n"
	".hidden arch_call_on_stack, arch_enter_handler\n"

	".type arch_call_on_stack, @function\n"
	"arch_call_on_stack:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	and $-16, %rdx\n"
	"	mov %rdx, %rsp\n"
	"	mov %rdi, %rax\n"
	"	mov %rsi, %rdi\n"
	"	call *%rax\n"
	"	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size arch_call_on_stack, . - arch_call_on_stack\n"

	/* The signal mask is set only after the switch of stacks, since from then on another signal may
	 * overwrite the old stack. Preserved registers need no saving, since the kernel restores them from
	 * the context. */
	".type arch_enter_handler, @function\n"
	"arch_enter_handler:\n"
	"	.cfi_startproc\n"
	"	mov %esi, %r12d\n"
	"	mov 0(%rdi), %rbx\n"
	"	mov 8(%rdi), %r13\n"
	"	mov 16(%rdi), %r14\n"
	"	mov 24(%rdi), %rax\n"
	"	lea -8(%r14), %rsp\n"
	"	mov %rax, -8(%rsp)\n"
	"	mov $14, %eax\n" /* rt_sigprocmask(SIG_SETMASK, mask, NULL, 8) */
	"	mov $2, %edi\n"
	"	lea -8(%rsp), %rsi\n"
	"	xor %edx, %edx\n"
	"	mov $8, %r10d\n"
	"	syscall\n"
	"	mov %r12d, %edi\n"
	"	mov %r13, %rsi\n"
	"	mov %r14, %rdx\n"
	"	jmp *%rbx\n"
	"	.cfi_endproc\n"
	".size arch_enter_handler, . - arch_enter_handler\n"
	".popsection");
