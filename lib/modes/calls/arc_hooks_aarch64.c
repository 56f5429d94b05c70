/* arc_hooks_aarch64.c - _mcount and the stubs of --count for aarch64. This file is compiled with
 * -mgeneral-regs-only, since its C runs while the vector registers hold the host's arguments. */
#include "lib/modes/calls/arc_hooks.h"

#include "lib/loader/exports.h"
#include "lib/record/recorder.h"

_Static_assert(ARCH_STUBS == 65536, "the assembly spells it out");

void arc_hooks_start(void)
{
}

/* Counts the call if its arc is in the table. Returns false if the slow path must count it. */
INLINE bool tally(const struct arc_table *table, uintptr_t caller, uintptr_t callee)
{
	if (recorder_is_paused())
		return true;
	if (!table)
		return false;

	struct arc_slot key = { .caller = caller, .callee = callee, .labels = load_relaxed(table->labels) };

	for (uint32_t offset = arc_offset(table, &key);;
	     offset = (offset + (uint32_t)sizeof(key)) & table->mask) {
		const struct arc_slot *slot = &table->slots[offset / sizeof(key)];

		if (!slot->count)
			return false;
		if (slot->caller != caller || slot->callee != callee || slot->labels != key.labels)
			continue;
		if (slot->generation != load_relaxed(&sites_generation))
			return false;
		atomic_fetch_add_explicit(slot->count, 1, memory_order_relaxed);
		return true;
	}
}

/* On aarch64 _mcount is an ordinary call, whose argument is the function's return address. */
static void hook_mcount(uintptr_t return_address)
{
	uintptr_t caller = arch_plain_address(return_address);
	uintptr_t callee = arch_plain_address((uintptr_t)__builtin_return_address(0));

	if (pg_is_counting && !tally(pg_table, caller, callee))
		pg_missed(caller, callee);
}
HOOK_WITH(pg, _mcount, hook_mcount);

static __attribute__((used)) bool count_call(uintptr_t caller, uintptr_t callee)
{
	return tally(count_table, caller, callee);
}

__asm__(".pushsection .text\n"
	".p2align 2\n"
	".macro ARGUMENTS move\n"
	"	\\move x0, x1, [sp, 16]; \\move x2, x3, [sp, 32]; \\move x4, x5, [sp, 48]; \\move x6, x7, "
	"[sp, 64]\n"
	"	\\move x8, x17, [sp, 80]; \\move x16, x18, [sp, 96]\n"
	".endm\n"
	".macro VECTORS move\n"
	"	\\move q0, q1, [sp, 112]; \\move q2, q3, [sp, 144]; \\move q4, q5, [sp, 176]; \\move q6, q7, "
	"[sp, 208]\n"
	".endm\n"

	/* x17 holds the address of the middle of the stub. x16 is kept, as it tells the loader which slot to
	 * bind. */
	".type count_hook, %function\n"
	"count_hook:\n"
	"	.cfi_startproc\n"
	"	stp x29, x30, [sp, -240]!\n"
	"	.cfi_def_cfa_offset 240\n"
	"	.cfi_offset 29, -240\n"
	"	.cfi_offset 30, -232\n"
	"	mov x29, sp\n"
	"	ARGUMENTS stp\n"
	"	mov x0, x30\n"
	"	mov x1, x17\n"
	"	bl count_call\n"
	"	tbnz w0, 0, 1f\n"
	"	VECTORS stp\n"
	"	ldr x0, [sp, 8]\n"
	"	ldr x1, [sp, 88]\n"
	"	bl count_missed\n"
	"	VECTORS ldp\n"
	"1:	ARGUMENTS ldp\n"
	"	ldp x29, x30, [sp], 240\n"
	"	.cfi_def_cfa_offset 0\n"
	"	.cfi_restore 29\n"
	"	.cfi_restore 30\n"
	"	adr x9, arch_stubs + 4\n" /* a stub is as long as its entry of count_targets */
	"	sub x17, x17, x9\n"
	"	adrp x9, count_targets\n"
	"	add x9, x9, :lo12:count_targets\n"
	"	ldr x17, [x9, x17]\n"
	"	br x17\n"
	"	.cfi_endproc\n"
	".size count_hook, . - count_hook\n"

	".globl arch_stubs\n"
	".hidden arch_stubs\n"
	".type arch_stubs, %function\n"
	"arch_stubs:\n"
	"	.cfi_startproc\n"
	"	.rept 65536\n"
	"	adr x17, . + 4\n"
	"	b count_hook\n"
	"	.endr\n"
	"	.cfi_endproc\n"
	".size arch_stubs, . - arch_stubs\n"
	".popsection");
