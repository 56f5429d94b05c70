/* arch_sampling_aarch64.c - arch_sampling.h for 64-bit Arm. */
#include "lib/base/arch_sampling.h"

#include "lib/base/sys.h"

#include <asm/perf_regs.h>
#include <errno.h>

#define SYSTEM_CALL 0xd4000001U /* svc 0 */

enum { INSTRUCTION = 4, BODY_BYTES = 64 << 10, PAGE_SHIFT = 12 };

static uint32_t instruction_at(uintptr_t address)
{
	return address % INSTRUCTION == 0 && sys_readable(address & -sizeof(address))
		       ? *(const uint32_t *)address
		       : 0;
}

/* Only a system call can be recognised, since a fault leaves no trace in the registers. */
bool arch_came_from_kernel(const ucontext_t *context)
{
	return instruction_at(*arch_context_slot(context, ARCH_PC) - INSTRUCTION) == SYSTEM_CALL;
}

bool arch_was_waiting(const ucontext_t *context)
{
	return instruction_at(context->uc_mcontext.pc) == SYSTEM_CALL ||
	       (arch_came_from_kernel(context) && (int64_t)context->uc_mcontext.regs[0] == -EINTR);
}

bool arch_is_at_call(const ucontext_t *context, long number)
{
	return context->uc_mcontext.regs[8] == (uint64_t)number &&
	       instruction_at(context->uc_mcontext.pc) == SYSTEM_CALL;
}

void arch_skip_call(ucontext_t *context, long result)
{
	context->uc_mcontext.regs[0] = (uint64_t)result;
	context->uc_mcontext.pc += INSTRUCTION;
}

uint64_t arch_perf_registers(void)
{
	return UINT64_C(1) << PERF_REG_ARM64_X29 | UINT64_C(1) << PERF_REG_ARM64_SP |
	       UINT64_C(1) << PERF_REG_ARM64_PC;
}

struct position arch_perf_position(const uint64_t *registers)
{
	return (struct position){ .fp = registers[0], .sp = registers[1], .pc = registers[2] + 1 };
}

/* gcc puts the frame record at the lowest address of the frame, so fp may equal sp. */
uintptr_t arch_least_frame(uintptr_t start, uintptr_t pc, uintptr_t saved_bytes)
{
	(void)start, (void)pc, (void)saved_bytes;
	return 0;
}

/* A frame varies if the function changes sp after it has set fp. */
bool arch_frame_varies(uintptr_t start, uintptr_t pc)
{
	bool has_fp = false;

	for (uintptr_t at = start; at + INSTRUCTION <= pc && at < start + BODY_BYTES; at += INSTRUCTION) {
		uint32_t code = *(const uint32_t *)at;
		bool subtracts = (code & 0xff80001f) == 0xd100001f || (code & 0xffe0001f) == 0xcb20001f;

		if (has_fp && (subtracts || (code & 0xff80001f) == 0x9200001f /* and */))
			return true;
		has_fp |= (code & 0xff8003ff) == 0x910003fd; /* add x29, sp, N */
	}
	return pc > start + BODY_BYTES;
}

static intptr_t signed_field(uint32_t code, unsigned low, unsigned bits)
{
	return (int32_t)(code << (32 - low - bits)) >> (32 - bits);
}

/* Returns where `target` jumps to if it is a PLT entry, and otherwise `target`. An entry begins with `adrp
 * x16, page; ldr x17, [x16, offset]`. */
static uintptr_t beyond_plt(uintptr_t target)
{
	uintptr_t at = target + (instruction_at(target) == 0xd503245f ? INSTRUCTION : 0); /* bti c */
	uint32_t page = instruction_at(at), load = instruction_at(at + INSTRUCTION);

	if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return target;

	uintptr_t pages = (uintptr_t)(signed_field(page, 5, 19) * 4) + (page >> 29 & 3);
	uintptr_t slot = ((at >> PAGE_SHIFT) + pages) << PAGE_SHIFT | (load >> 10 & 0xfff) * sizeof(slot);

	return sys_readable(slot) ? *(const uintptr_t *)slot : 0;
}

bool arch_follows_call(uintptr_t pc, uintptr_t *target)
{
	uint32_t code = instruction_at(pc - INSTRUCTION);
	bool is_direct = code >> 26 == 0x25; /* bl */

	*target =
		is_direct
			? beyond_plt(pc - INSTRUCTION + (uintptr_t)(signed_field(code, 0, 26) * INSTRUCTION))
			: 0;
	return is_direct || (code & 0xfffffc1f) == 0xd63f0000; /* blr */
}

/* The kernel's frame begins with the siginfo, and the context follows. Only a handler with SA_SIGINFO gets
 * pointers to them. */
const ucontext_t *arch_context_before_handler(const ucontext_t *context, int *sig)
{
	const mcontext_t *state = &context->uc_mcontext;

	*sig = 0;
	if (state->pc == (uintptr_t)arch_handler_unblocked)
		return (const ucontext_t *)state->regs[21];
	*sig = (int)state->regs[0];
	return *sig > 0 && *sig < NSIG && arch_is_trampoline(state->regs[30])
		       ? (const ucontext_t *)(state->sp + sizeof(siginfo_t))
		       : NULL;
}
