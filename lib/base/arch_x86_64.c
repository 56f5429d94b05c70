/* arch_x86_64.c - the out-of-line half of arch.h for x86-64. */
#include "lib/base/arch.h"

#include "lib/base/sys.h"

#include <string.h>

const uintptr_t *arch_context_slot(const ucontext_t *context, unsigned reg)
{
	static const uint8_t slots[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP };

	return (const uintptr_t *)&context->uc_mcontext.gregs[slots[reg]];
}

/* On x86-64 the signal trampoline has unwind tables. */
bool arch_is_trampoline(uintptr_t pc)
{
	(void)pc;
	return false;
}

/* With -z retpolineplt, lld replaces each jump through the GOT by a call of this, with the target in r11. */
static bool is_retpoline(const uint8_t *code)
{
	static const char text[] = "\x4c\x89\x1c\x24\xc3"; /* mov %r11, (%rsp); ret */

	return sys_readable((uintptr_t)code) && !memcmp(code, text, sizeof(text) - 1);
}

static bool pushes_from_got(const uint8_t *code)
{
	return sys_readable((uintptr_t)code) && !memcmp(code, "\xff\x35", 2);
}

/* lld and mold write no tables for the PLT. Every way through it ends in a jump through the GOT. The way to
 * the loader's resolver has pushed two words by then, the second of them right before that jump. */
int arch_pushed_by_plt(uintptr_t pc)
{
	enum { MOST_INSTRUCTIONS = 10, CALL = 0xe8, JUMP = 0xe9 };
	static const struct {
		const char *start;
		uint8_t length, pushes;
	} forms[] = {
		{ "\xf3\x0f\x1e\xfa", 4, 0 }, /* endbr64 */
		{ "\xf2", 1, 0 },             /* the prefix bnd */
		{ "\x41\xbb", 6, 0 },         /* mov $index, %r11d */
		{ "\x41\x53", 2, 8 },         /* push %r11 */
		{ "\x68", 5, 8 },             /* push $index */
		{ "\xff\x35", 6, 8 },         /* push a word of the GOT */
		{ "\x4c\x8b\x1d", 7, 0 },     /* mov a word of the GOT to %r11 */
		{ "\xe8", 5, 0 },
		{ "\xe9", 5, 0 },
	};
	const uint8_t *code = (const uint8_t *)pc - 1;
	int to_push = 0;

	/* The retpoline does not show whether it leads to the resolver. In that rare case the stack breaks.
	 */
	if (is_retpoline(code) || is_retpoline(code - 4))
		return sizeof(uintptr_t);
	for (int i = 0; i < MOST_INSTRUCTIONS && sys_readable((uintptr_t)code); i++) {
		size_t form = 0;

		if (!memcmp(code, "\xff\x25", 2)) {
			const uint8_t *before =
				code - 6 - (sys_readable((uintptr_t)code - 8) && code[-1] == 0xf2);

			return (pushes_from_got(before) ? 16 : 0) - to_push;
		}
		while (form < COUNT(forms) && memcmp(code, forms[form].start, strlen(forms[form].start)) != 0)
			form++;
		if (form == COUNT(forms))
			break;

		int32_t distance = 0;

		if (*code == JUMP || *code == CALL)
			memcpy(&distance, code + 1, sizeof(distance));
		if (*code == CALL)
			return is_retpoline(code + 5 + distance)
				       ? (pushes_from_got(code - 13) ? 16 : 0) - to_push
				       : -1;
		to_push += forms[form].pushes;
		code += forms[form].length + (intptr_t)distance;
	}
	return -1;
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

/* Code names a slot by its distance from the end of the instruction. A call or a jump through it is FF 15 or
 * FF 25 and then that distance. Bytes that only look like such a distance make the answer false. */
bool arch_only_calls_through(uintptr_t slot, uintptr_t start, size_t size)
{
	const uint8_t *code = (const uint8_t *)start;

	for (size_t at = 2; at + sizeof(int32_t) <= size; at++) {
		int32_t distance;

		memcpy(&distance, code + at, sizeof(distance));
		if (start + at + sizeof(distance) + (uintptr_t)(intptr_t)distance == slot &&
		    !(code[at - 2] == 0xff && (code[at - 1] == 0x15 || code[at - 1] == 0x25)))
			return false;
	}
	return true;
}

uintptr_t arch_thread_pointer(void)
{
	uintptr_t pointer;

	__asm__("mov %%fs:0, %0" : "=r"(pointer));
	return pointer;
}

/* The block points to itself in its first and third words. The others hold the stack protector's canary,
 * among other things. */
void arch_init_thread_block(uintptr_t pointer)
{
	uintptr_t *block = (uintptr_t *)pointer;

	memcpy(block, (const void *)arch_thread_pointer(), 7 * sizeof(*block));
	block[0] = block[2] = pointer;
}

_Static_assert(offsetof(struct forwarded_call, caller) == 80 && sizeof(struct forwarded_call) <= 112,
	       "the assembly spells these out");

__asm__(".pushsection .text\n"
	".globl arch_forward, arch_call_on_stack, arch_enter_handler, arch_handler_unblocked\n"
	".hidden arch_forward, arch_call_on_stack, arch_enter_handler, arch_handler_unblocked\n"

	/* r10 has the function that chooses. rax counts a variadic call's vector arguments. */
	".type arch_forward, @function\n"
	"arch_forward:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	sub $240, %rsp\n"
	"	and $-16, %rsp\n"
	"	mov %rdi, (%rsp); mov %rsi, 8(%rsp); mov %rdx, 16(%rsp); mov %rcx, 24(%rsp)\n"
	"	mov %r8, 32(%rsp); mov %r9, 40(%rsp); mov %rax, 48(%rsp); mov %r11, 72(%rsp)\n"
	"	mov 8(%rbp), %rax; mov %rax, 80(%rsp)\n"
	"	lea 16(%rbp), %rax; mov %rax, 88(%rsp)\n"
	"	mov (%rbp), %rax; mov %rax, 96(%rsp)\n"
	"	.irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
	"	movaps %xmm\\n, 112 + 16 * \\n(%rsp)\n"
	"	.endr\n"
	"	mov %rsp, %rdi\n"
	"	call *%r10\n"
	"	mov %rax, %r11\n"
	"	.irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
	"	movaps 112 + 16 * \\n(%rsp), %xmm\\n\n"
	"	.endr\n"
	"	mov (%rsp), %rdi; mov 8(%rsp), %rsi; mov 16(%rsp), %rdx; mov 24(%rsp), %rcx\n"
	"	mov 32(%rsp), %r8; mov 40(%rsp), %r9; mov 48(%rsp), %rax\n"
	"	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	.cfi_restore %rbp\n"
	"	jmp *%r11\n"
	"	.cfi_endproc\n"
	".size arch_forward, . - arch_forward\n"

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

	".globl arch_call_with_words\n"
	".hidden arch_call_with_words\n"
	".type arch_call_with_words, @function\n"
	"arch_call_with_words:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	mov %rdx, %r10\n"
	"	mov %r8, %r11\n"
	"	cmp $4, %rcx\n"
	"	jbe 2f\n"
	"	test $1, %cl\n"
	"	jz 1f\n"
	"	push %rax\n"
	"1:	push -8(%r10, %rcx, 8)\n"
	"	dec %rcx\n"
	"	cmp $4, %rcx\n"
	"	ja 1b\n"
	"2:	mov (%r10), %rdx\n"
	"	mov 8(%r10), %rcx\n"
	"	mov 16(%r10), %r8\n"
	"	mov 24(%r10), %r9\n"
	"	xor %eax, %eax\n"
	"	call *%r11\n"
	"	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	.cfi_restore %rbp\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size arch_call_with_words, . - arch_call_with_words\n"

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
	"arch_handler_unblocked:\n"
	"	mov %r12d, %edi\n"
	"	mov %r13, %rsi\n"
	"	mov %r14, %rdx\n"
	"	jmp *%rbx\n"
	"	.cfi_endproc\n"
	".size arch_enter_handler, . - arch_enter_handler\n"
	".popsection");
