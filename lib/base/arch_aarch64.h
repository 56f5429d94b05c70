/* arch_aarch64.h - the inline half of arch.h for 64-bit Arm. */
#ifndef LIB_BASE_ARCH_AARCH64_H
#define LIB_BASE_ARCH_AARCH64_H

enum {
	ARCH_FP = 29,
	ARCH_RETURN_COLUMN = 30,
	ARCH_SP = 31,
	ARCH_PC = 32,
	ARCH_REGISTERS = 32,
	ARCH_RED_ZONE = 0,
	ARCH_CALL_PUSHES = false, /* a function saves the return address itself, beside fp */
	ARCH_SIGNS_RETURNS = true,
	ARCH_QUICK_SLOT_BITS = 11,
};

/* These describe the stubs of lib/modes/calls, and the relocations that lib/loader/dynamic.c reads. */
enum { ARCH_STUB_BYTES = 8 };
#define ARCH_PLT_RELOCATION R_AARCH64_JUMP_SLOT
#define ARCH_GOT_RELOCATION R_AARCH64_GLOB_DAT
#define ARCH_DATA_RELOCATION R_AARCH64_ABS64
#define ARCH_COPY_RELOCATION R_AARCH64_COPY
/* This bit of st_other marks a function that takes SVE registers, which the stubs do not preserve. */
#define ARCH_ODD_CALLS 0x80

/* The registers that survive a call: x19 to x29. */
#define ARCH_PRESERVED (0x7ffU << 19)

/* Removes the pointer authentication code from a return address. On a CPU without pointer authentication, the
 * instruction does nothing. */
static inline __attribute__((always_inline)) uintptr_t arch_plain_address(uintptr_t address)
{
	register uintptr_t link __asm__("x30") = address;

	__asm__("hint 7" : "+r"(link)); /* xpaclri */
	return link;
}

#ifdef __clang__ /* its __builtin_dwarf_cfa() gives fp; __builtin_sponentry() needs clang 15 */
#define ARCH_ENTRY_SP() __builtin_sponentry()
#else
#define ARCH_ENTRY_SP() __builtin_dwarf_cfa()
#endif

/* The position of the caller of the function in which this macro is expanded. */
#define ARCH_CALLER()                                                     \
	((struct position){ .pc = (uintptr_t)__builtin_return_address(0), \
			    .sp = (uintptr_t)ARCH_ENTRY_SP(),             \
			    .fp = *(const uintptr_t *)__builtin_frame_address(0) })

/* The context that the kernel saved, given the stack pointer in its signal trampoline. */
static inline const ucontext_t *arch_trampoline_context(uintptr_t sp)
{
	return (const ucontext_t *)(sp + sizeof(siginfo_t));
}

/* Stores the preserved registers and the position of the code into which this is inlined. */
static inline __attribute__((always_inline)) void arch_capture(uintptr_t registers[ARCH_REGISTERS],
							       struct position *position)
{
	__asm__ volatile("stp x19, x20, [%1, 152]; stp x21, x22, [%1, 168]; stp x23, x24, [%1, 184];"
			 "stp x25, x26, [%1, 200]; stp x27, x28, [%1, 216]; str x29, [%1, 232];"
			 "mov %0, sp; str %0, [%1, 248]; adr %0, . + 4"
			 : "=&r"(position->pc)
			 : "r"(registers)
			 : "memory");
	position->sp = registers[ARCH_SP];
	position->fp = registers[ARCH_FP];
}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
			 x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;

	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
}

static inline __attribute__((always_inline)) uintptr_t arch_sp(void)
{
	uintptr_t sp;

	__asm__ volatile("mov %0, sp" : "=r"(sp));
	return sp;
}

static inline void arch_relax(void)
{
	__asm__ volatile("yield");
}

/* The CPU's counter of elapsed time, and the kernel's name for it. */
#define ARCH_CLOCKSOURCE "arch_sys_counter"

static inline __attribute__((always_inline)) uint64_t arch_ticks(void)
{
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

/* Like arch_ticks(), but reads the counter only after all earlier instructions have finished. */
static inline __attribute__((always_inline)) uint64_t arch_ticks_in_order(void)
{
	__asm__ volatile("isb");
	return arch_ticks();
}

/* Clears operand 0, and then loads it from the address in operand 1 at the label 1; see peek.h. */
#define ARCH_PEEK "mov %0, xzr\n1: ldr %0, [%1]"

/* The body of an ARCH_FORWARDER. */
#define ARCH_FORWARD(choose) "adrp x17, " choose "; add x17, x17, :lo12:" choose "; b arch_forward;"

/* The code of an exported name. It jumps through `pointer`, which may lead to `label`. From there it goes to
 * `resolver`, a forwarder in another object, with the address of `pointer` in the scratch register. */
#define ARCH_EXPORT(pointer, label, resolver)                                                       \
	"adrp x16, " pointer "\n add x16, x16, :lo12:" pointer "\n ldr x17, [x16]\n br x17\n" label \
	": adrp x17, :got:" resolver "\n ldr x17, [x17, :got_lo12:" resolver "]\n br x17\n"

#endif
