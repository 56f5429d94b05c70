/* code_reader.h - finds the rule of an address that has no unwind tables, by reading its machine code.
 *
 * The code is followed from the address to a return, with symbols in place of the registers' values. What the
 * return address and the preserved registers then are, in terms of those symbols, is the rule. A function
 * that never returns is followed the other way round, from what looks like its start to the address. Calls
 * are taken to return, and a jump through a table to lead to what follows it, so the result is a guess, which
 * step.c checks at each use. The caller holds the sites lock. Signal-safe. */
#ifndef LIB_UNWIND_CODE_READER_H
#define LIB_UNWIND_CODE_READER_H

#include "lib/private/rule.h"

enum { CODE_PATH_RUNS = 8 };

/* The stretches of code that a path has run through. Of a longer path it has the first ones and the last. */
struct code_path {
	struct {
		uintptr_t start;
		size_t size;
	} runs[CODE_PATH_RUNS];
	unsigned count;
};

/* `next` is the instruction that the frame will run next. The result is of kind RULE_READ, RULE_OBSCURE or
 * RULE_SWITCHED. *path is set to the code from which it was read. */
struct rule code_reader_rule(uintptr_t next, bool is_after_call, struct code_path *path);

/* The rest is shared with code_CPU.c. */
enum { TERM_LOADS = 2, MACHINE_STORES = 32, MACHINE_FETCH_BYTES = 16 };

/* symbol + offsets[0], or the word there + offsets[1], and so on for `loads` words. Symbols below
 * ARCH_REGISTERS are the registers' first values, and each later one is some unknown value. */
struct term {
	uint16_t symbol, loads;
	int32_t offsets[TERM_LOADS + 1];
};

struct machine {
	uintptr_t pc;
	struct term registers[ARCH_REGISTERS];
	struct {
		struct term address, value;
	} stores[MACHINE_STORES];
	uint16_t store_count, symbols, doubts;
	uint16_t epilogue_left; /* for how many instructions a jump counts as the end of an epilogue */
	int32_t highest_call;   /* the highest offset of sp at a call, while it has its first symbol */
	bool has_switched;      /* sp has been moved to another stack */
	struct code_path path;
};

struct term machine_unknown(struct machine *machine);
struct term term_plus(struct term term, int64_t bytes);
struct term machine_load(struct machine *machine, struct term address);
void machine_store(struct machine *machine, struct term address, struct term value);

/* Sets one of the machine's registers to a value that has been copied or loaded, and not computed. */
void machine_move(struct machine *machine, struct term *reg, struct term value);

/* Copies MACHINE_FETCH_BYTES of code, with zeros for what cannot be read. Returns false if nothing can. */
bool machine_fetch(uintptr_t address, uint8_t *bytes);

enum flow { FLOW_ON, FLOW_BRANCH, FLOW_JUMP, FLOW_COMPUTED_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_STOP };

struct effect {
	enum flow flow;
	uintptr_t target; /* of a branch or jump; for a return, the bytes of arguments that it pops */
};

/* Does to the registers what one instruction does, unless that is a call or a return, and moves pc past it.
 */
struct effect code_execute(struct machine *machine, const uint8_t *bytes);

/* Whether a function starts at `address`, which is aligned to CODE_ALIGNMENT. It is likely if a prologue is
 * there. */
enum { CODE_ALIGNMENT = ARCH_CALL_PUSHES ? 1 : 4 };
enum start { START_NO, START_MAYBE, START_LIKELY };
enum start code_starts_function(uintptr_t address);

#endif
