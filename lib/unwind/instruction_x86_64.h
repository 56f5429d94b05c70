/* instruction_x86_64.h - takes an instruction of x86-64 apart. Signal-safe. */
#ifndef LIB_UNWIND_INSTRUCTION_X86_64_H
#define LIB_UNWIND_INSTRUCTION_X86_64_H

#include "lib/base/base.h"

/* An opcode is its last byte, plus one of these. */
enum { OPCODE_0F = 0x100, OPCODE_OTHER = 0x200 };

/* Registers have their numbers in the encoding. These stand for an address that is no register plus a
 * constant. */
enum { BASE_RIP = 16, BASE_COMPUTED };

struct instruction {
	unsigned length, opcode;
	bool is_wide, is_short, has_rex; /* REX.W; the prefix for 16-bit operands */
	bool has_modrm, is_in_memory;
	unsigned reg, rm; /* `rm` is the base if the operand is in memory, or the register in the opcode */
	int32_t displacement;
	int64_t immediate;
};

/* Reads up to 16 bytes. Returns false if they are no instruction. */
bool instruction_decode(const uint8_t *bytes, struct instruction *instruction);

#endif
