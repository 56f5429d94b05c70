/* entries_aarch64.c - the entries of entries.h for aarch64. */
#include "lib/modes/mpi/entries.h"

// clang-format off
__asm__(".pushsection .text; .p2align 4; .globl mpi_entries; .hidden mpi_entries; .type mpi_entries, %function\n"
	"mpi_entries: .cfi_startproc; .set .Lentry, 0\n"
	".rept 1024\n mov w9, #.Lentry; b 1f; .p2align 4; .set .Lentry, .Lentry + 1\n .endr\n"
	"1: stp x29, x30, [sp, #-128]!; .cfi_def_cfa_offset 128; .cfi_offset 29, -128; .cfi_offset 30, -120\n"
	"stp x0, x1, [sp, #16]; stp x2, x3, [sp, #32]; stp x4, x5, [sp, #48]; stp x6, x7, [sp, #64]\n"
	"add x0, sp, #16; mov w1, w9; mov x2, x30; add x3, sp, #128; mov x4, x29; mov x29, sp\n"
	"bl mpi_hook\n"
	"ldp x29, x30, [sp], #128; .cfi_def_cfa_offset 0; .cfi_restore 29; .cfi_restore 30; ret\n"
	".cfi_endproc; .size mpi_entries, . - mpi_entries; .popsection");
// clang-format on
