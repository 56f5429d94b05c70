/* code_reader.c - follows the branches of the code, and turns the state at the end of a path into a rule. */
#include "lib/unwind/code_reader.h"

#include "lib/base/sys.h"

#include <string.h>

enum {
	WORD = sizeof(uintptr_t),
	MAX_INSTRUCTIONS = 20000, /* for each of the two ways to read */
	MAX_PENDING = 48,
	MAX_RETURNS = 4,
	SEEN_BITS = 11,
	KNOWN_PAGES = 16,
	MAX_BYTES_BACK = 16 << 10,
	SWITCHER_BYTES = 256, /* from the start of a function that changes stacks to its call */
	AFTER_RELEASE = 3,    /* instructions from a rise of sp to a tail call */
	AFTER_RESTORE = 24,   /* and from one that has restored a register too */
	DOUBTS_OF_SWITCH = 3,
	FUNCTION_ALIGNMENT = 16,
	RUN_GAP_BYTES = 64, /* a jump over so few does not end a run of the path */
};

static struct {
	struct machine pending[MAX_PENDING];
	unsigned pending_count, instructions, seen_count;
	/* The state at the first switch, and the places after jumps, where more of its cases may begin. */
	struct machine at_switch;
	uintptr_t cases[MAX_PENDING];
	unsigned case_count;
	uintptr_t seen[1 << SEEN_BITS], readable[KNOWN_PAGES];
} search;

struct term machine_unknown(struct machine *machine)
{
	if (machine->symbols < UINT16_MAX)
		machine->symbols++;
	return (struct term){ .symbol = machine->symbols };
}

struct term term_plus(struct term term, int64_t bytes)
{
	term.offsets[term.loads] = (int32_t)((uint32_t)term.offsets[term.loads] + (uint32_t)bytes);
	return term;
}

static bool is_same(struct term a, struct term b)
{
	return !memcmp(&a, &b, sizeof(a));
}

/* Whether two terms differ by a constant, which *bytes is set to. */
static bool find_distance(struct term from, struct term to, int32_t *bytes)
{
	*bytes = (int32_t)((uint32_t)to.offsets[from.loads] - (uint32_t)from.offsets[from.loads]);
	return is_same(term_plus(from, *bytes), to);
}

static unsigned find_store(const struct machine *machine, struct term address)
{
	unsigned i = 0;

	while (i < machine->store_count && !is_same(machine->stores[i].address, address))
		i++;
	return i;
}

struct term machine_load(struct machine *machine, struct term address)
{
	unsigned i = find_store(machine, address);

	if (i < machine->store_count)
		return machine->stores[i].value;
	if (address.loads == TERM_LOADS || address.symbol >= ARCH_REGISTERS)
		return machine_unknown(machine);
	address.loads++;
	return address;
}

static bool is_in_frame(const struct machine *machine, struct term address)
{
	int32_t offset;

	return find_distance(machine->registers[ARCH_SP], address, &offset) ||
	       find_distance(machine->registers[ARCH_FP], address, &offset);
}

/* Makes room for the prologue of a function that is reached by a tail call. */
static void forget_released(struct machine *machine)
{
	int32_t offset;

	for (unsigned i = machine->store_count; i--;)
		if (find_distance(machine->registers[ARCH_SP], machine->stores[i].address, &offset) &&
		    offset < 0)
			machine->stores[i] = machine->stores[--machine->store_count];
}

/* An unknown value cannot matter to the caller. A prologue stores what does, and so comes while there is
 * room. */
void machine_store(struct machine *machine, struct term address, struct term value)
{
	unsigned i = find_store(machine, address);

	if (i == machine->store_count &&
	    (value.symbol >= ARCH_REGISTERS || i == MACHINE_STORES || !is_in_frame(machine, address)))
		return;
	machine->stores[i].address = address;
	machine->stores[i].value = value;
	if (i == machine->store_count)
		machine->store_count++;
}

/* A function takes its own sp back from fp, from its frame or from a register that it must preserve. */
void machine_move(struct machine *machine, struct term *reg, struct term value)
{
	const struct term *sp = &machine->registers[ARCH_SP], *fp = &machine->registers[ARCH_FP];

	if (reg == sp && value.symbol != ARCH_SP && value.symbol != sp->symbol &&
	    value.symbol != fp->symbol &&
	    (value.loads || value.symbol >= ARCH_REGISTERS || !rule_preserves(value.symbol)))
		machine->has_switched = true;
	*reg = value;
}

static bool is_readable(uintptr_t address)
{
	uintptr_t page = address & -(uintptr_t)SYS_PAGE,
		  *known = &search.readable[page / SYS_PAGE % KNOWN_PAGES];

	if (*known != page && sys_readable(page))
		*known = page;
	return page && *known == page;
}

bool machine_fetch(uintptr_t address, uint8_t *bytes)
{
	size_t size = is_readable(address + MACHINE_FETCH_BYTES - 1) ? MACHINE_FETCH_BYTES
								     : SYS_PAGE - address % SYS_PAGE;

	memset(bytes, 0, MACHINE_FETCH_BYTES);
	return is_readable(address) &&
	       memcpy(bytes, (const void *)address, size < MACHINE_FETCH_BYTES ? size : MACHINE_FETCH_BYTES);
}

/* Notes that a path has come to `address`. A full table says no to all. */
static bool is_new(uintptr_t address)
{
	size_t i = address * GOLDEN_RATIO >> (64 - SEEN_BITS);

	while (search.seen[i] && search.seen[i] != address)
		i = (i + 1) % COUNT(search.seen);
	if (search.seen[i] || search.seen_count > COUNT(search.seen) / 4 * 3)
		return false;
	search.seen[i] = address;
	search.seen_count++;
	return true;
}

static void note_call(struct machine *machine)
{
	struct term sp = machine->registers[ARCH_SP];

	machine->doubts++;
	machine->epilogue_left = 0;
	if (sp.symbol == ARCH_SP && !sp.loads && sp.offsets[0] > machine->highest_call)
		machine->highest_call = sp.offsets[0];
	for (unsigned reg = 0; reg < ARCH_REGISTERS; reg++)
		if (reg != ARCH_SP && !rule_preserves(reg))
			machine->registers[reg] = machine_unknown(machine);
}

static void begin_search(uintptr_t pc, bool is_after_call)
{
	struct machine *machine = search.pending;

	*machine = (struct machine){ pc, .symbols = ARCH_REGISTERS, .highest_call = INT32_MIN };
	for (unsigned reg = 0; reg < ARCH_REGISTERS; reg++)
		machine->registers[reg].symbol = (uint16_t)reg;
	if (is_after_call)
		note_call(machine);
	machine->doubts = 0;
	search.pending_count = 1;
	search.seen_count = search.case_count = 0;
	search.at_switch.pc = 0;
	memset(search.seen, 0, sizeof(search.seen));
}

/* Whether a function begins at `pc`, or after the padding there. */
static bool is_next_function(uintptr_t pc)
{
	return code_starts_function(pc) == START_LIKELY ||
	       code_starts_function(round_up(pc, FUNCTION_ALIGNMENT)) == START_LIKELY;
}

static bool has_path(void)
{
	if (!search.pending_count && search.case_count) {
		search.pending[search.pending_count++] = search.at_switch;
		search.pending[0].pc = search.cases[--search.case_count];
	}
	return search.pending_count;
}

static unsigned count_restored(const struct machine *machine)
{
	unsigned count = 0;

	for (unsigned reg = 0; reg < ARCH_REGISTERS; reg++)
		count += rule_preserves(reg) && machine->registers[reg].loads;
	return count;
}

static void extend_path(struct code_path *path, uintptr_t start, uintptr_t end)
{
	unsigned last = path->count - 1;

	if (!path->count || start - path->runs[last].start > path->runs[last].size + RUN_GAP_BYTES) {
		path->count += path->count < CODE_PATH_RUNS;
		last = path->count - 1;
		path->runs[last].start = start;
		path->runs[last].size = 0;
	}
	if (end - path->runs[last].start > path->runs[last].size)
		path->runs[last].size = end - path->runs[last].start;
}

static struct effect execute(struct machine *machine)
{
	uint8_t bytes[MACHINE_FETCH_BYTES];
	struct term sp = machine->registers[ARCH_SP];
	int32_t rise;

	if (search.instructions++ > MAX_INSTRUCTIONS || !machine_fetch(machine->pc, bytes))
		return (struct effect){ FLOW_STOP, 0 };

	uintptr_t start = machine->pc;
	struct effect effect = code_execute(machine, bytes);

	extend_path(&machine->path, start, machine->pc);
	if (effect.flow == FLOW_JUMP && machine->epilogue_left)
		forget_released(machine);
	/* A computed jump at the end of an epilogue is a tail call. Any other is a switch, whose cases follow
	 * it. */
	if (effect.flow == FLOW_COMPUTED_JUMP && machine->epilogue_left)
		return (struct effect){ FLOW_RETURN, 0 };
	if (effect.flow == FLOW_COMPUTED_JUMP) {
		machine->doubts = (uint16_t)(machine->doubts + DOUBTS_OF_SWITCH);
		search.at_switch = search.at_switch.pc ? search.at_switch : *machine;
		effect.flow = FLOW_STOP;
	}
	if ((effect.flow == FLOW_JUMP || effect.flow == FLOW_STOP) && search.at_switch.pc &&
	    search.case_count < MAX_PENDING && is_same(sp, search.at_switch.registers[ARCH_SP]) &&
	    !is_next_function(machine->pc) && is_new(machine->pc))
		search.cases[search.case_count++] = machine->pc;
	if (!find_distance(sp, machine->registers[ARCH_SP], &rise) || rise > 0)
		machine->epilogue_left = count_restored(machine) ? AFTER_RESTORE : AFTER_RELEASE;
	else if (machine->epilogue_left)
		machine->epilogue_left = rise ? 0 : (uint16_t)(machine->epilogue_left - 1);
	return effect;
}

/* Follows the next path, to a return or to `goal`. Returns FLOW_RETURN, FLOW_ON at the goal, or else
 * FLOW_STOP. */
static struct effect follow_path(struct machine *machine, uintptr_t goal)
{
	*machine = search.pending[--search.pending_count];
	while (machine->pc != goal) {
		struct effect effect = execute(machine);

		if (effect.flow == FLOW_RETURN || effect.flow == FLOW_STOP)
			return effect;
		if (effect.flow == FLOW_CALL)
			note_call(machine);
		if (effect.flow == FLOW_CALL && goal && machine->pc != goal &&
		    code_starts_function(machine->pc) == START_LIKELY)
			return (struct effect){ FLOW_STOP, 0 };
		if (effect.flow == FLOW_JUMP && !is_new(machine->pc = effect.target))
			return (struct effect){ FLOW_STOP, 0 };
		if (effect.flow != FLOW_BRANCH)
			continue;
		if (search.pending_count < MAX_PENDING && is_new(effect.target)) {
			search.pending[search.pending_count] = *machine;
			search.pending[search.pending_count++].pc = effect.target;
		}
		if (!is_new(machine->pc))
			return (struct effect){ FLOW_STOP, 0 };
	}
	return (struct effect){ FLOW_ON, 0 };
}

static struct rule_expr expr_of(struct term term)
{
	if (term.symbol >= ARCH_REGISTERS || term.loads > 1)
		return (struct rule_expr){ 0 };
	return (struct rule_expr){ term.loads ? EXPR_LOAD : EXPR_VALUE, (uint8_t)term.symbol, 0,
				   term.offsets[0], term.offsets[1] };
}

static struct rule_expr saved_expr(struct term value, struct term cfa)
{
	struct term slot = value;
	int32_t offset;

	if (!value.loads || value.offsets[value.loads])
		return value.loads || value.offsets[0] ? (struct rule_expr){ 0 } : expr_of(value);
	slot.loads--;
	return find_distance(cfa, slot, &offset)
		       ? (struct rule_expr){ EXPR_LOAD, EXPR_BASE_CFA, .offset = offset }
		       : expr_of(value);
}

/* A call that does not return seems to lead on into the next function, and so to a frame that was empty at
 * the call. On Arm that path has lost the return address anyway. With `may_be_empty`, that is known not to
 * have happened. */
static bool rule_at_return(struct machine *machine, uintptr_t popped, bool may_be_empty, struct rule *rule)
{
	struct term sp = machine->registers[ARCH_SP],
		    cfa = term_plus(sp, ARCH_CALL_PUSHES ? WORD + (int64_t)popped : 0);
	struct term pc = ARCH_CALL_PUSHES ? machine_load(machine, sp)
					  : machine->registers[ARCH_RETURN_COLUMN % ARCH_REGISTERS];

	*rule = (struct rule){ RULE_READ, expr_of(cfa), .pc = saved_expr(pc, cfa) };
	for (unsigned reg = 0; reg < ARCH_REGISTERS; reg++)
		if (rule_preserves(reg))
			rule->preserved[rule_index(reg)] = saved_expr(machine->registers[reg], cfa);
	return rule->cfa.kind != EXPR_UNKNOWN && rule->pc.kind != EXPR_UNKNOWN &&
	       (sp.symbol != ARCH_SP || sp.loads ||
		(sp.offsets[0] >= 0 && (may_be_empty || sp.offsets[0] > machine->highest_call)));
}

/* The fewer calls and switches a path passes, the surer it is. */
static bool read_to_return(uintptr_t next, bool is_after_call, struct rule *best, struct code_path *path)
{
	unsigned fewest = UINT16_MAX, returns = 0;
	struct machine machine;
	struct rule rule;

	begin_search(next, is_after_call);
	while (has_path() && fewest && returns < MAX_RETURNS) {
		struct effect end = follow_path(&machine, 0);

		/* A return that directly follows the call, where no function would be aligned, is the
		 * caller's. */
		bool is_forwarder = machine.pc == next + 1 && next % FUNCTION_ALIGNMENT;

		if (end.flow != FLOW_RETURN || !rule_at_return(&machine, end.target, is_forwarder, &rule))
			continue;
		returns++;
		if (machine.doubts < fewest) {
			fewest = machine.doubts;
			*best = rule;
			*path = machine.path;
		}
	}
	return returns;
}

/* Where the value that `reg` had at the function's start is now. */
static struct rule_expr find_first_value(const struct machine *machine, unsigned reg, struct term cfa)
{
	struct term first = { .symbol = (uint16_t)reg };
	int32_t offset;

	for (unsigned i = 0; i < machine->store_count; i++)
		if (is_same(machine->stores[i].value, first) &&
		    find_distance(cfa, machine->stores[i].address, &offset))
			return (struct rule_expr){ EXPR_LOAD, EXPR_BASE_CFA, .offset = offset };
	return is_same(machine->registers[reg], first) ? expr_of(first) : (struct rule_expr){ 0 };
}

/* A place in the middle of a function leads to the goal too, but without making a frame. */
static bool rule_at_goal(const struct machine *machine, enum start start, struct rule *rule)
{
	struct term cfa = { ARCH_SP, .offsets = { ARCH_CALL_PUSHES ? WORD : 0 } };
	int32_t offset;
	unsigned base = find_distance(machine->registers[ARCH_SP], cfa, &offset) ? ARCH_SP : ARCH_FP;

	if (!find_distance(machine->registers[base], cfa, &offset) ||
	    offset < cfa.offsets[0] + (start != START_LIKELY))
		return false;
	*rule = rule_of_leaf(RULE_READ, 0);
	rule->cfa = (struct rule_expr){ EXPR_VALUE, (uint8_t)base, .offset = offset };
	if (!ARCH_CALL_PUSHES)
		rule->pc = find_first_value(machine, ARCH_RETURN_COLUMN % ARCH_REGISTERS, cfa);
	for (unsigned reg = 0; reg < ARCH_REGISTERS; reg++)
		if (rule_preserves(reg))
			rule->preserved[rule_index(reg)] = find_first_value(machine, reg, cfa);
	return rule->pc.kind != EXPR_UNKNOWN;
}

static bool read_from_start(uintptr_t next, bool is_after_call, struct rule *rule, struct code_path *path)
{
	struct machine machine;

	search.instructions = 0;
	for (uintptr_t start = next - (is_after_call ? CODE_ALIGNMENT : 0);
	     next - start < MAX_BYTES_BACK && is_readable(start) && search.instructions < MAX_INSTRUCTIONS;
	     start -= CODE_ALIGNMENT) {
		enum start kind = code_starts_function(start);

		if (kind == START_NO)
			continue;
		for (begin_search(start, false); has_path();) {
			if (follow_path(&machine, next).flow == FLOW_ON &&
			    rule_at_goal(&machine, kind, rule)) {
				*path = machine.path;
				return true;
			}
		}
	}
	return false;
}

/* Whether the function has moved to another stack, and has kept no frame pointer that leads back. */
static bool has_left_its_stack(uintptr_t next, struct code_path *path)
{
	struct machine machine;
	struct rule rule;

	search.instructions = 0;
	for (uintptr_t start = next - CODE_ALIGNMENT; next - start < SWITCHER_BYTES;
	     start -= CODE_ALIGNMENT) {
		if (code_starts_function(start) == START_NO)
			continue;
		for (begin_search(start, false); has_path();) {
			if (follow_path(&machine, next).flow != FLOW_ON || !machine.has_switched)
				continue;
			if (rule_at_goal(&machine, START_LIKELY, &rule))
				return false;
			*path = machine.path;
			return true;
		}
	}
	return false;
}

struct rule code_reader_rule(uintptr_t next, bool is_after_call, struct code_path *path)
{
	struct rule rule = { 0 };

	memset(search.readable, 0, sizeof(search.readable));
	search.instructions = 0;
	path->count = 0;

	bool has_return = read_to_return(next, is_after_call, &rule, path);
	/* After a call on another stack, a return that does not first go back is one that is never reached.
	 */
	bool may_have_left =
		!has_return || (is_after_call && rule.cfa.kind == EXPR_VALUE && rule.cfa.base == ARCH_SP);

	if (may_have_left && has_left_its_stack(next, path))
		return (struct rule){ .kind = RULE_SWITCHED };
	return has_return || read_from_start(next, is_after_call, &rule, path)
		       ? rule
		       : (struct rule){ .kind = RULE_OBSCURE };
}
