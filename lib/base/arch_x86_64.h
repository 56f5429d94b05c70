/* arch_x86_64.h - the inline half of arch.h for x86-64. */
#ifndef LIB_BASE_ARCH_X86_64_H
#define LIB_BASE_ARCH_X86_64_H

enum {
	ARCH_FP = 6,
	ARCH_SP = 7,
	ARCH_PC = 16,
	ARCH_REGISTERS = 16,
	ARCH_RED_ZONE = 128,
	ARCH_RETURN_COLUMN = ARCH_PC, /* of the unwind tables */
	ARCH_CALL_PUSHES = true,      /* the return address lies right below the caller's sp */
	ARCH_SIGNS_RETURNS = false,
	ARCH_QUICK_SLOT_BITS = 8, /* see lib/private/rule.h */
};

/* These describe the stubs of lib/modes/calls, and the relocations that lib/loader/dynamic.c reads. */
enum { ARCH_STUB_BYTES = 12 };
#define ARCH_PLT_RELOCATION R_X86_64_JUMP_SLOT
#define ARCH_GOT_RELOCATION R_X86_64_GLOB_DAT
#define ARCH_DATA_RELOCATION R_X86_64_64
#define ARCH_COPY_RELOCATION R_X86_64_COPY
/* The bits of st_other that mark a function whose arguments the stubs do not preserve. There are none
 * here. */
#define ARCH_ODD_CALLS 0

/* The registers that survive a call: rbx, rbp and r12 to r15. */
#define ARCH_PRESERVED (1U << 3 | 1U << 6 | 15U << 12)

/* Returns a saved return address unchanged, since x86-64 has no pointer authentication. */
static inline __attribute__((always_inline)) uintptr_t arch_plain_address(uintptr_t address)
{
	return address;
}

/* The position of the caller of the function in which this macro is expanded. */
#define ARCH_CALLER()                                                         \
	((struct position){ .pc = (uintptr_t)__builtin_return_address(0),     \
			    .sp = (uintptr_t)__builtin_frame_address(0) + 16, \
			    .fp = *(const uintptr_t *)__builtin_frame_address(0) })

/* The context that the kernel saved, given the stack pointer in its signal trampoline. */
static inline const ucontext_t *arch_trampoline_context(uintptr_t sp)
{
	return (const ucontext_t *)sp;
}

/* Stores the preserved registers and the position of the code into which this is inlined. */
static inline __attribute__((always_inline)) void arch_capture(uintptr_t registers[ARCH_REGISTERS],
							       struct position *position)
{
	__asm__ volatile("mov %%rbx, 24(%1); mov %%rbp, 48(%1); mov %%rsp, 56(%1); mov %%r12, 96(%1);"
			 "mov %%r13, 104(%1); mov %%r14, 112(%1); mov %%r15, 120(%1); lea 0(%%rip), %0"
			 : "=a"(position->pc)
			 : "d"(registers)
			 : "memory");
	position->sp = registers[ARCH_SP];
	position->fp = registers[ARCH_FP];
}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

static inline __attribute__((always_inline)) uintptr_t arch_sp(void)
{
	uintptr_t sp;

	__asm__ volatile("mov %%rsp, %0" : "=r"(sp));
	return sp;
}

static inline void arch_relax(void)
{
	__builtin_ia32_pause();
}

/* The CPU's counter of elapsed time, and the kernel's name for it. */
#define ARCH_CLOCKSOURCE "tsc"

static inline __attribute__((always_inline)) uint64_t arch_ticks(void)
{
	return __builtin_ia32_rdtsc();
}

/* Like arch_ticks(), but reads the counter only after all earlier instructions have finished. */
static inline __attribute__((always_inline)) uint64_t arch_ticks_in_order(void)
{
	__builtin_ia32_lfence();
	return arch_ticks();
}

/* Clears operand 0, and then loads it from the address in operand 1 at the label 1; see peek.h. */
#define ARCH_PEEK "xor %k0, %k0\n1: mov (%1), %0"

/* The body of an ARCH_FORWARDER. */
#define ARCH_FORWARD(choose) "lea " choose "(%rip), %r10; jmp arch_forward;"

/* The code of an exported name. It jumps through `pointer`, which may lead to `label`. From there it goes to
 * `resolver`, a forwarder in another object, with the address of `pointer` in the scratch register. */
#define ARCH_EXPORT(pointer, label, resolver)                                                               \
	"jmp *" pointer "(%rip)\n" label ": lea " pointer "(%rip), %r11\n jmp *" resolver "@GOTPCREL(%rip)" \
	"\n"

#endif
