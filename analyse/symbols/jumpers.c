/* jumpers.c - finds a clue to the identity of an unnamed function: a short, named function that jumps to it.
 * Such a "jumper" only sets arguments and makes a tail call, so it is itself in no stack. The scan for jump
 * instructions does not disassemble, so other bytes may look like a jump. That does little harm, since a
 * target counts only if an unnamed function starts there. */
#include "analyse/symbols/object_frames.h"

enum { MAX_JUMPER_BYTES = 128 };

struct jump {
	uint64_t target;
	const struct symbol *jumper;
};

/* Stores the addresses that the code in [start, end) seems to jump to, and returns how many there are. */
static size_t find_jump_targets(const struct binary *binary, uint64_t start, uint64_t end,
				uint64_t targets[MAX_JUMPER_BYTES])
{
	asection *text = binary->bfd ? bfd_get_section_by_name(binary->bfd, ".text") : NULL;
	bfd_byte code[MAX_JUMPER_BYTES];
	size_t count = 0;

	if (!text || end - start > sizeof(code) || start - text->vma >= text->size ||
	    !bfd_get_section_contents(binary->bfd, text, code, (file_ptr)(start - text->vma), end - start))
		return 0;
	enum bfd_architecture machine = bfd_get_arch(binary->bfd);
	for (size_t at = 0; start + at + 4 <= end; at++) {
		uint64_t word = (uint64_t)bfd_getl_signed_32(code + at);

		if (machine == bfd_arch_i386 && at && code[at - 1] == 0xe9) /* jmp rel32 */
			targets[count++] = start + at + 4 + word;
		if (machine == bfd_arch_aarch64 && at % 4 == 0 && (uint32_t)word >> 26 == 0x05) /* b imm26 */
			targets[count++] = start + at + 4 * (((word & 0x3ffffff) ^ 0x2000000) - 0x2000000);
	}
	return count;
}

void jumpers_find(const struct object_frames *group)
{
	TABLE(struct jump) jumps = { 0 };
	bool any_unnamed = false;

	for (uint32_t i = 0; i < group->count; i++)
		any_unnamed |= !object_frames_at(group, i)->name;
	for (uint32_t i = 0; any_unnamed && i < group->table.symbols.count; i++) {
		const struct symbol *symbol = &group->table.symbols.items[i];
		uint64_t targets[MAX_JUMPER_BYTES];

		for (size_t k = find_jump_targets(&group->binary, symbol->start, symbol->end, targets);
		     k--;) {
			struct jump jump = { targets[k], symbol_table_find(&group->table, symbol->start) };

			table_intern(&jumps, &jump, sizeof(jump.target));
		}
	}
	for (uint32_t i = 0; any_unnamed && i < group->count; i++) {
		struct frame *frame = object_frames_at(group, i);
		struct jump wanted = { .target = group->base + frame->offset - frame->symoff };
		uint32_t found = table_intern(&jumps, &wanted, sizeof(wanted.target));

		if (!frame->name && jumps.items[found].jumper)
			frame->jumper = symbol_name(&group->table, jumps.items[found].jumper);
	}
	table_free(&jumps);
}
