/* entries_x86_64.c - the entries of entries.h for x86-64. */
#include "lib/modes/mpi/entries.h"

// clang-format off
__asm__(".pushsection .text; .p2align 4; .globl mpi_entries; .hidden mpi_entries; .type mpi_entries, %function\n"
	"mpi_entries: .cfi_startproc; .set .Lentry, 0\n"
	".rept 1024\n mov $.Lentry, %r11d; jmp 1f; .p2align 4; .set .Lentry, .Lentry + 1\n .endr\n"
	"1: sub $104, %rsp; .cfi_adjust_cfa_offset 104\n"
	"mov %rdi, (%rsp); mov %rsi, 8(%rsp); mov %rdx, 16(%rsp)\n"
	"mov %rcx, 24(%rsp); mov %r8, 32(%rsp); mov %r9, 40(%rsp)\n"
	"mov %rsp, %rdi; mov %r11d, %esi; mov 104(%rsp), %rdx; lea 112(%rsp), %rcx; mov %rbp, %r8\n"
	"call mpi_hook\n"
	"add $104, %rsp; .cfi_adjust_cfa_offset -104; ret\n"
	".cfi_endproc; .size mpi_entries, . - mpi_entries; .popsection");
// clang-format on
