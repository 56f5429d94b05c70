/* arch_sampling_x86_64.c - arch_sampling.h for x86-64. */
#include "lib/base/arch_sampling.h"

#include "lib/base/sys.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <string.h>

enum { RESUME_FLAG = 1 << 16, PROLOGUE_BYTES = 160, BODY_BYTES = 64 << 10, WORD = 8 };

/* `syscall` leaves its return address in rcx, and a fault sets the resume flag. */
bool arch_came_from_kernel(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	return registers[REG_RCX] == registers[REG_RIP] || (registers[REG_EFL] & RESUME_FLAG);
}

/* The instruction leaves the address that follows it in rcx. */
bool arch_was_waiting(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	return registers[REG_RCX] == registers[REG_RIP] + 2 ||
	       (registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == -EINTR);
}

bool arch_is_at_call(const ucontext_t *context, long number)
{
	const uint8_t *code = (const uint8_t *)context->uc_mcontext.gregs[REG_RIP];

	return context->uc_mcontext.gregs[REG_RAX] == number && sys_readable((uintptr_t)code) &&
	       code[0] == 0x0f && code[1] == 0x05;
}

void arch_skip_call(ucontext_t *context, long result)
{
	context->uc_mcontext.gregs[REG_RAX] = result;
	context->uc_mcontext.gregs[REG_RIP] += 2;
}

uint64_t arch_perf_registers(void)
{
	return 1U << PERF_REG_X86_BP | 1U << PERF_REG_X86_SP | 1U << PERF_REG_X86_IP;
}

struct position arch_perf_position(const uint64_t *registers)
{
	return (struct position){ .fp = registers[0], .sp = registers[1], .pc = registers[2] + 1 };
}

static int32_t int_at(uintptr_t address)
{
	int32_t value;

	memcpy(&value, (const void *)address, sizeof(value));
	return value;
}

static bool has_bytes(uintptr_t address, const char *bytes)
{
	return !memcmp((const void *)address, bytes, strlen(bytes));
}

/* Compilers mix other work into a prologue, so this searches for the instruction that lowers sp. */
uintptr_t arch_least_frame(uintptr_t start, uintptr_t pc, uintptr_t saved_bytes)
{
	for (uintptr_t at = start; at + 7 <= pc && at < start + PROLOGUE_BYTES; at++) {
		if (has_bytes(at, "\x48\x83\xec")) /* sub $imm8, %rsp */
			return saved_bytes + (((const uint8_t *)at)[3] & 0x7f);
		if (has_bytes(at, "\x48\x81\xec")) /* sub $imm32, %rsp */
			return saved_bytes + (int_at(at + 3) & INT32_MAX);
		if (has_bytes(at, "\x48\x83\xc4\x80")) /* add $-128, %rsp */
			return saved_bytes + 128;
	}
	return saved_bytes;
}

bool arch_frame_varies(uintptr_t start, uintptr_t pc)
{
	for (uintptr_t at = start; at + 3 <= pc && at < start + BODY_BYTES; at++) {
		const uint8_t *code = (const uint8_t *)at;
		bool aligns = has_bytes(at, "\x48\x83\xe4") || has_bytes(at, "\x48\x81\xe4") || /* and */
			      has_bytes(at, "\x66\x31\xe4") ||         /* xor %sp, %sp */
			      (has_bytes(at, "\x40\xb4") && !code[2]); /* mov $0, %spl */

		/* sub or mov, from a register to rsp */
		if (aligns || ((code[0] & ~4) == 0x48 && (code[1] == 0x29 || code[1] == 0x89) &&
			       (code[2] & 0xc7) == 0xc4))
			return true;
	}
	return pc > start + BODY_BYTES;
}

/* Returns the address that an instruction refers to, if it ends at `end` with a 32-bit displacement. */
static uintptr_t relative(uintptr_t end)
{
	return end + (uintptr_t)(intptr_t)int_at(end - 4);
}

static uintptr_t pointer_at(uintptr_t address)
{
	return address % WORD == 0 && sys_readable(address) ? *(const uintptr_t *)address : 0;
}

static uintptr_t beyond_plt(uintptr_t target)
{
	uintptr_t at = target;

	if (!sys_readable(at) || !sys_readable(at + WORD))
		return target;
	at += has_bytes(at, "\xf3\x0f\x1e\xfa") ? 4 : 0; /* endbr64 */
	at += has_bytes(at, "\xf2");                     /* bnd */
	return has_bytes(at, "\xff\x25") ? pointer_at(relative(at + 6)) : target;
}

/* The length of `call *operand`, given its ModRM byte and the one after. */
static uintptr_t indirect_call_bytes(const uint8_t *modrm)
{
	unsigned mode = *modrm >> 6, base = *modrm & 7;
	bool has_sib = mode != 3 && base == 4;
	bool is_absolute = mode == 0 && (has_sib ? modrm[1] & 7 : base) == 5;

	return 2U + has_sib + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

bool arch_follows_call(uintptr_t pc, uintptr_t *target)
{
	*target = 0;
	if (!sys_readable(pc - WORD + 1))
		return false;
	if (has_bytes(pc - 5, "\xe8")) {
		*target = beyond_plt(relative(pc));
		return true;
	}
	if (has_bytes(pc - 6, "\xff\x15")) /* through the GOT */
		*target = pointer_at(relative(pc));
	for (uintptr_t bytes = 2; bytes < WORD; bytes++) {
		const uint8_t *code = (const uint8_t *)(pc - bytes);

		if (code[0] == 0xff && (code[1] >> 3 & 7) == 2 && indirect_call_bytes(code + 1) == bytes)
			return true;
	}
	return false;
}

/* The kernel's frame begins with the return address, and the third argument points to the context after it.
 */
const ucontext_t *arch_context_before_handler(const ucontext_t *context, int *sig)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	*sig = 0;
	if (registers[REG_RIP] == (greg_t)arch_handler_unblocked)
		return (const ucontext_t *)registers[REG_R14];
	*sig = (int)registers[REG_RDI];
	return *sig && registers[REG_RDX] == registers[REG_RSP] + 8 ? (const ucontext_t *)registers[REG_RDX]
								    : NULL;
}
