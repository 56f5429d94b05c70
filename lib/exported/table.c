/* table.c - the exported names of one group of hooks; see lib/loader/exports.h. lib/build.mk compiles this
 * file once for each group, with that group's names in NAMES. */
#include "lib/base/arch.h"
#include "lib/process/lookup.h"

#ifndef NAMES
#define NAMES "example" /* for the linters */
#endif

/* The table is an array of struct exported, which ends with a null name. Each target starts as the second
 * half of its ARCH_EXPORT, which leads to the core's resolver. */
// clang-format off
__asm__(".pushsection .data\n"
	".p2align 6\n"
	".globl " LOOKUP_OWN_MARK "\n"
	".type " LOOKUP_OWN_MARK ", %object\n"
	LOOKUP_OWN_MARK ":\n"
	".irp name, " NAMES "\n"
	"1:	.quad 2f, 3f\n"
	"	.pushsection .rodata\n"
	"3:	.asciz \"\\name\"\n"
	"	.popsection\n"
	"	.pushsection .text\n"
	"	.p2align 5\n"
	"	.globl \\name\n"
	"	.type \\name, %function\n"
	"\\name:	.cfi_startproc\n"
	ARCH_EXPORT("1b", "2", "ipp_resolve_export")
	"	.cfi_endproc\n"
	"	.size \\name, . - \\name\n"
	"	.popsection\n"
	".endr\n"
	"	.quad 0, 0\n"
	".size " LOOKUP_OWN_MARK ", . - " LOOKUP_OWN_MARK "\n"
	".popsection");
// clang-format on
