/* code_aarch64.c - what the instructions of 64-bit Arm do to the machine of code_reader.h. It follows moves,
 * loads and stores of whole words and constant steps exactly. Of the others it needs to know only what they
 * spoil. */
#include "lib/unwind/code_reader.h"

#include <string.h>

#define RETURN 0xd65f03c0U

enum { INSTRUCTION = 4, WORD = 8, ZERO = 31 /* where an instruction cannot name sp */ };

static uint32_t field(uint32_t code, unsigned first, unsigned count)
{
	return code >> first & ((1U << count) - 1);
}

static int64_t signed_field(uint32_t code, unsigned first, unsigned count)
{
	return (int64_t)((uint64_t)field(code, first, count) << (64 - count)) >> (64 - count);
}

static struct effect flow_of(uintptr_t pc, uint32_t code)
{
	if (code >> 26 == 0x05)
		return (struct effect){ FLOW_JUMP,
					pc + (uintptr_t)(signed_field(code, 0, 26) * INSTRUCTION) };
	if (code >> 26 == 0x25 || (code & 0xfefff000) == 0xd63f0000)
		return (struct effect){ FLOW_CALL, 0 };
	if (code >> 24 == 0x54 || field(code, 25, 6) == 0x1a) /* b.cond, cbz and cbnz */
		return (struct effect){ FLOW_BRANCH,
					pc + (uintptr_t)(signed_field(code, 5, 19) * INSTRUCTION) };
	if (field(code, 25, 6) == 0x1b) /* tbz and tbnz */
		return (struct effect){ FLOW_BRANCH,
					pc + (uintptr_t)(signed_field(code, 5, 14) * INSTRUCTION) };
	if (code == RETURN || (code & 0xfffffbff) == 0xd65f0bff) /* retaa and retab too */
		return (struct effect){ FLOW_RETURN, 0 };
	if ((code & 0xfffffc1f) == 0xd61f0000) /* compilers make tail calls through x16 and x17 */
		return (struct effect){ field(code, 5, 5) >> 1 == 8 ? FLOW_RETURN : FLOW_COMPUTED_JUMP, 0 };
	return (struct effect){ code >> 16 == 0 || code >> 21 == 0x6a1 || code >> 25 == 0x6b ? FLOW_STOP
											     : FLOW_ON,
				0 };
}

static void set(struct machine *machine, unsigned reg, struct term value)
{
	if (reg != ZERO)
		machine->registers[reg] = value;
}

/* One load or store, of `count` registers. */
struct access {
	int64_t offset;
	unsigned count;
	bool is_load, is_of_words, is_vector, moves_base, moves_afterwards;
};

static void transfer(struct machine *machine, uint32_t code, struct access access)
{
	struct term *base = &machine->registers[field(code, 5, 5)], moved = term_plus(*base, access.offset);
	struct term address = access.moves_afterwards ? *base : moved;

	for (unsigned i = 0; i < access.count && !access.is_vector; i++, address = term_plus(address, WORD)) {
		unsigned reg = field(code, i ? 10 : 0, 5);

		if (access.is_load)
			set(machine, reg,
			    access.is_of_words ? machine_load(machine, address) : machine_unknown(machine));
		else if (access.is_of_words)
			machine_store(machine, address,
				      reg == ZERO ? machine_unknown(machine) : machine->registers[reg]);
	}
	if (access.moves_base)
		*base = moved;
}

static void transfer_pair(struct machine *machine, uint32_t code)
{
	unsigned size = field(code, 30, 2), mode = field(code, 23, 2);
	bool is_vector = field(code, 26, 1);

	transfer(machine, code,
		 (struct access){ signed_field(code, 15, 7) * (4 << (is_vector ? size : size / 2)), 2,
				  field(code, 22, 1), size == 2, is_vector, mode % 2, mode == 1 });
}

static void transfer_one(struct machine *machine, uint32_t code)
{
	unsigned size = field(code, 30, 2), mode = field(code, 10, 2);
	bool is_scaled = field(code, 24, 1), has_constant = is_scaled || !field(code, 21, 1);
	bool moves_base = has_constant && !is_scaled && mode % 2;

	if (size != 3 || field(code, 22, 2) != 2) /* not a prefetch */
		transfer(machine, code,
			 (struct access){ is_scaled ? (int64_t)field(code, 10, 12) << size
						    : signed_field(code, 12, 9),
					  1, field(code, 22, 2), size == 3 && has_constant,
					  field(code, 26, 1), moves_base, moves_base && mode == 1 });
}

static void compute(struct machine *machine, uint32_t code)
{
	unsigned to = field(code, 0, 5);
	bool sets_flags = field(code, 29, 1);
	/* These forms write sp where the others write nothing: and, orr and eor with a constant, and add and
	 * sub with a constant or an extended register. */
	bool can_name_sp = field(code, 23, 6) == 0x24 ? field(code, 29, 2) != 3
						      : !sets_flags && (field(code, 23, 6) == 0x22 ||
									field(code, 21, 8) == 0x59);

	if ((code & 0xbf800000) == 0x91000000) {
		int64_t bytes = (int64_t)field(code, 10, 12) << (field(code, 22, 1) ? 12 : 0);

		machine_move(machine, &machine->registers[to],
			     term_plus(machine->registers[field(code, 5, 5)],
				       field(code, 30, 1) ? -bytes : bytes));
	} else if ((code & 0xffe0ffe0) == 0xaa0003e0 && field(code, 16, 5) != ZERO) { /* mov */
		set(machine, to, machine->registers[field(code, 16, 5)]);
	} else if ((to != ZERO || can_name_sp) && field(code, 21, 8) != 0xd2) { /* ccmp has flags there */
		machine->registers[to] = machine_unknown(machine);
	}
}

struct effect code_execute(struct machine *machine, const uint8_t *bytes)
{
	uint32_t code;

	memcpy(&code, bytes, sizeof(code));

	struct effect effect = flow_of(machine->pc, code);

	machine->pc += INSTRUCTION;
	if (effect.flow != FLOW_ON)
		return effect;
	if ((code & 0x3a000000) == 0x28000000)
		transfer_pair(machine, code);
	else if ((code & 0x3a000000) == 0x38000000)
		transfer_one(machine, code);
	else if (field(code, 26, 3) == 4 || field(code, 25, 3) == 5)
		compute(machine, code);
	else if ((code & 0xffa0f800) == 0x04205000) /* addvl and addpl */
		machine->registers[field(code, 0, 5)] = machine_unknown(machine);
	return effect;
}

/* It begins by lowering sp, and the instruction before does not. */
static bool lowers_sp(uint32_t code)
{
	return (code & 0xffe003e0) == 0xa9a003e0 || (code & 0xff8003ff) == 0xd10003ff ||
	       (code & 0xfff00fe0) == 0xf8100fe0;
}

enum start code_starts_function(uintptr_t address)
{
	uint32_t code[MACHINE_FETCH_BYTES / INSTRUCTION];

	return machine_fetch(address - sizeof(uint32_t[2]), (uint8_t *)code) && lowers_sp(code[2]) &&
			       !lowers_sp(code[1]) && !lowers_sp(code[0])
		       ? START_LIKELY
		       : START_NO;
}
