/* code_x86_64.c - what the instructions of x86-64 do to the machine of code_reader.h. It follows moves,
 * pushes and constant steps exactly. Of the other instructions it needs to know only which register they
 * spoil. */
#include "lib/unwind/code_reader.h"
#include "lib/unwind/instruction_x86_64.h"

#include <string.h>

enum { WORD = 8, RAX = 0, RSP = 4, RBP = 5 };

/* The operations that the field `reg` chooses among. */
enum { DO_ADD = 0, DO_SUB = 5, DO_CMP = 7 };
enum { DO_CALL = 2, DO_JUMP = 4, DO_PUSH = 6 };

static struct term *named(struct machine *machine, unsigned encoded)
{
	static const uint8_t in_dwarf[8] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	return &machine->registers[encoded < 8 ? in_dwarf[encoded] : encoded];
}

static void spoil(struct machine *machine, unsigned encoded)
{
	*named(machine, encoded) = machine_unknown(machine);
}

static struct term address_of(struct machine *machine, const struct instruction *in)
{
	return in->rm >= BASE_RIP ? machine_unknown(machine)
				  : term_plus(*named(machine, in->rm), in->displacement);
}

static struct term read_operand(struct machine *machine, const struct instruction *in)
{
	return in->is_in_memory ? machine_load(machine, address_of(machine, in)) : *named(machine, in->rm);
}

static void write_operand(struct machine *machine, const struct instruction *in, struct term value)
{
	if (in->is_in_memory)
		machine_store(machine, address_of(machine, in), value);
	else
		machine_move(machine, named(machine, in->rm), value);
}

static void push(struct machine *machine, struct term value)
{
	*named(machine, RSP) = term_plus(*named(machine, RSP), -WORD);
	machine_store(machine, *named(machine, RSP), value);
}

static struct term pop(struct machine *machine)
{
	struct term top = *named(machine, RSP);

	*named(machine, RSP) = term_plus(top, WORD);
	return machine_load(machine, top);
}

static bool is_between(unsigned opcode, unsigned first, unsigned last)
{
	return opcode - first <= last - first;
}

static struct effect flow_of(const struct machine *machine, const struct instruction *in)
{
	unsigned opcode = in->opcode, operation = in->reg & 7;
	uintptr_t target = machine->pc + (uintptr_t)in->immediate;

	if (is_between(opcode, 0x70, 0x7f) || is_between(opcode, 0xe0, 0xe3) ||
	    is_between(opcode, OPCODE_0F + 0x80, OPCODE_0F + 0x8f))
		return (struct effect){ FLOW_BRANCH, target };
	if (opcode == 0xe9 || opcode == 0xeb)
		return (struct effect){ FLOW_JUMP, target };
	if (opcode == 0xe8 || (opcode == 0xff && operation == DO_CALL))
		return (struct effect){ FLOW_CALL, 0 };
	if (opcode == 0xc2 || opcode == 0xc3)
		return (struct effect){ FLOW_RETURN, (uint16_t)in->immediate };
	if (opcode == 0xff && operation == DO_JUMP) /* one through the GOT is a tail call */
		return (struct effect){ in->is_in_memory && in->rm == BASE_RIP ? FLOW_RETURN
									       : FLOW_COMPUTED_JUMP,
					0 };

	/* int3, hlt, ud2, far returns, and the zeros between sections */
	bool stops = opcode == 0xcc || opcode == 0xf4 || opcode == OPCODE_0F + 0x0b || opcode == 0xca ||
		     opcode == 0xcb || opcode == 0xcf || (!opcode && !in->reg && !in->rm && in->length == 2);

	return (struct effect){ stops ? FLOW_STOP : FLOW_ON, 0 };
}

/* Returns whether it is an instruction that pushes or pops. */
static bool use_stack(struct machine *machine, const struct instruction *in)
{
	unsigned opcode = in->opcode;

	if (is_between(opcode, 0x50, 0x57) || (opcode == 0xff && (in->reg & 7) == DO_PUSH)) {
		push(machine, read_operand(machine, in));
	} else if (is_between(opcode, 0x58, 0x5f) || opcode == 0x8f) {
		write_operand(machine, in, pop(machine));
	} else if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c) {
		push(machine, machine_unknown(machine));
	} else if (opcode == 0x9d) {
		pop(machine);
	} else if (opcode == 0xc8) { /* enter */
		push(machine, *named(machine, RBP));
		*named(machine, RBP) = *named(machine, RSP);
		*named(machine, RSP) = term_plus(*named(machine, RSP), -(int64_t)(uint16_t)in->immediate);
	} else if (opcode == 0xc9) { /* leave */
		*named(machine, RSP) = *named(machine, RBP);
		*named(machine, RBP) = pop(machine);
	} else {
		return false;
	}
	return true;
}

/* Returns whether it is one that moves a whole word, or adds a constant to it. */
static bool move_word(struct machine *machine, const struct instruction *in)
{
	unsigned opcode = in->opcode, operation = in->reg & 7;

	if (!in->is_wide)
		return false;
	if (opcode == 0x89)
		write_operand(machine, in, *named(machine, in->reg));
	else if (opcode == 0x8b || opcode == 0x8d)
		machine_move(machine, named(machine, in->reg),
			     opcode == 0x8b ? read_operand(machine, in) : address_of(machine, in));
	else if ((opcode == 0x81 || opcode == 0x83) && !in->is_in_memory &&
		 (operation == DO_ADD || operation == DO_SUB))
		write_operand(machine, in,
			      term_plus(read_operand(machine, in),
					operation == DO_ADD ? in->immediate : -in->immediate));
	else
		return false;
	return true;
}

static bool writes_reg(unsigned opcode)
{
	return (opcode < 0x38 && (opcode & 6) == 2) || opcode == 0x63 || opcode == 0x69 || opcode == 0x6b ||
	       opcode == 0x87 || is_between(opcode, 0x8a, 0x8b) || opcode == 0x8d ||
	       is_between(opcode, OPCODE_0F + 0x40, OPCODE_0F + 0x4f) || opcode == OPCODE_0F + 0xaf ||
	       is_between(opcode, OPCODE_0F + 0xb6, OPCODE_0F + 0xb8) ||
	       is_between(opcode, OPCODE_0F + 0xbc, OPCODE_0F + 0xbf);
}

static bool writes_rm(const struct instruction *in)
{
	unsigned opcode = in->opcode, operation = in->reg & 7;

	return (opcode < 0x38 && (opcode & 6) == 0) ||
	       (is_between(opcode, 0x80, 0x83) && operation != DO_CMP) || is_between(opcode, 0x87, 0x89) ||
	       is_between(opcode, 0x91, 0x97) || is_between(opcode, 0xb0, 0xc1) ||
	       is_between(opcode, 0xc6, 0xc7) || is_between(opcode, 0xd0, 0xd3) ||
	       (is_between(opcode, 0xf6, 0xf7) && is_between(operation, 2, 3)) ||
	       (opcode >= 0xfe && opcode <= 0xff && operation < 2);
}

/* Without REX, the byte registers 4 to 7 are parts of the registers 0 to 3. */
static unsigned whole_register(const struct instruction *in, unsigned encoded)
{
	unsigned opcode = in->opcode;
	bool is_of_bytes =
		is_between(opcode, 0xb0, 0xb7) || (opcode < OPCODE_0F && in->has_modrm && opcode % 2 == 0);

	return is_of_bytes && !in->has_rex ? encoded % 4 : encoded;
}

struct effect code_execute(struct machine *machine, const uint8_t *bytes)
{
	struct instruction in;

	if (!instruction_decode(bytes, &in))
		return (struct effect){ FLOW_STOP, 0 };
	machine->pc += in.length;

	struct effect effect = flow_of(machine, &in);

	if (effect.flow != FLOW_ON || use_stack(machine, &in) || move_word(machine, &in))
		return effect;
	if (writes_reg(in.opcode))
		spoil(machine, whole_register(&in, in.reg));
	if (writes_rm(&in) && !in.is_in_memory)
		spoil(machine, whole_register(&in, in.rm));
	if (in.opcode < 0x38 && (in.opcode & 6) == 4)
		spoil(machine, RAX);
	return effect;
}

/* A function follows a return, a jump, a call that does not return, a trap or padding. */
enum start code_starts_function(uintptr_t address)
{
	enum { BEFORE = 6 };
	uint8_t bytes[MACHINE_FETCH_BYTES];
	const uint8_t *code = bytes + BEFORE;

	if (!machine_fetch(address - BEFORE, bytes))
		return START_NO;

	bool is_aligned = address % 16 == 0;
	bool makes_frame = *code == 0x53 || *code == 0x55 || (*code == 0x41 && code[1] >> 2 == 0x54 >> 2) ||
			   !memcmp(code, "\x48\x83\xec", 3) || !memcmp(code, "\x48\x81\xec", 3);
	bool follows_end = code[-1] == 0xc3 || code[-1] == 0xcc || code[-5] == 0xe8 || code[-5] == 0xe9 ||
			   code[-2] == 0xeb || (code[-2] == 0xff && code[-1] >> 3 == 0xe0 >> 3) ||
			   !memcmp(code - 2, "\x0f\x0b", 2) ||
			   (is_aligned && (code[-1] == 0x90 || !code[-1]));

	if (!memcmp(code, "\xf3\x0f\x1e\xfa", 4) || (follows_end && makes_frame))
		return START_LIKELY;
	return follows_end && is_aligned ? START_MAYBE : START_NO;
}
