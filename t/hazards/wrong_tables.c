// Imitates hand-written assembly whose unwind tables are missing, wrong or damaged.
// Stacks taken in it, or in the C it calls, may end there but must not fault or loop.
#include "hazard.h"

/* Each keeps its second argument in rbp, rbx and on the stack, spins, and calls its first. */
#define ROUTINE(name, begin, tables, end)                                                  \
	void name(void (*)(void), uintptr_t);                                              \
	__asm__(".text\n" #name ":\n" begin                                                \
		"push %rbp\npush %rbx\npush %rsi\nmov %rsi, %rbp\nmov %rsi, %rbx\n" tables \
		"\nmov $20000, %ecx\n1: dec %ecx\njnz 1b\ncall *%rdi\n"                    \
		"pop %rsi\npop %rbx\npop %rbp\nret\n" end)
#define WITH_TABLES(name, tables) ROUTINE(name, ".cfi_startproc\n", tables, ".cfi_endproc\n")

ROUTINE(no_tables, "", "", "");
WITH_TABLES(pushes_unsaid, "");
WITH_TABLES(far_frame, ".cfi_def_cfa_offset 0x7ff000");
WITH_TABLES(enormous_frame, ".cfi_def_cfa_offset 0x7fffffff0");
WITH_TABLES(empty_frame, ".cfi_def_cfa_offset 0\n.cfi_same_value %rip");
WITH_TABLES(wrong_fp, ".cfi_def_cfa %rbp, 16\n.cfi_offset %rbp, -16");
WITH_TABLES(wrong_rbx, ".cfi_def_cfa %rbx, 16");
WITH_TABLES(wrong_load, ".cfi_escape 0x0f, 3, 0x76, 0, 0x06");
WITH_TABLES(endless_expression, ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff");
WITH_TABLES(unknown_opcode, ".cfi_escape 0x2d");
WITH_TABLES(unknown_register, ".cfi_escape 0x09, 3, 0xff, 0xff, 0xff, 0xff, 0x3f");
WITH_TABLES(division_overflow, ".cfi_escape 0x0f, 12, 0x0e, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x09, 0xff, 0x1b");
WITH_TABLES(false_trampoline, ".cfi_signal_frame");

static void callback(void)
{
	churn(128);
	spin(5000);
}

int main(void)
{
	void (*routines[])(void (*)(void), uintptr_t) = {
		no_tables,        pushes_unsaid,     far_frame,        enormous_frame,     empty_frame,
		wrong_fp,         wrong_rbx,         wrong_load,       endless_expression, unknown_opcode,
		unknown_register, division_overflow, false_trampoline,
	};
	uintptr_t cycle[2] = { (uintptr_t)cycle, (uintptr_t)wrong_fp + 22 };
	uintptr_t garbage[] = {
		0, 8, (uintptr_t)-8, (uintptr_t)-16, 1UL << 47, (uintptr_t)cycle, (uintptr_t)main
	};
	double end = cpu_seconds() + 0.4;

	for (size_t i = 0; cpu_seconds() < end || i < 100; i++)
		routines[i % COUNT(routines)](callback, garbage[i % COUNT(garbage)]);
	return ok();
}
