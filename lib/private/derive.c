/* derive.c - asks libunwind for the unwind rule of one address.
 *
 * libunwind has no call that returns a rule; it can only step a frame. So this file has it step a made-up
 * frame through its remote interface, which never takes the loader's lock. Each register of that frame holds
 * a "symbol": a value that no address has, and that names the register even after an offset has been added.
 * Each word that is read through a symbol holds a new symbol. The caller's sp and the addresses of the saved
 * registers thus come out as a symbol plus an offset, which is the rule.
 *
 * Symbols are odd numbers, so a rule that rounds an address down to an alignment shows itself by an offset
 * that is not a multiple of four. */
#include "lib/private/private.h"

#include <libunwind.h>
#include <string.h>

/* As in Enterprise Linux 8. UNW_VERSION is of no use, since 1.2.1 has the minor number 2.1. */
#define LIBUNWIND_BEFORE_1_4 (UNW_VERSION_MAJOR == 1 && UNW_VERSION_MINOR < 4)

enum {
	SYMBOL_MARK = 0x7a, /* the top byte, which no address has */
	SYMBOL_SHIFT = 36,
	MAX_LOADS = 32,
	MAX_READS = 1 << 22, /* in one step, as damaged tables can make libunwind loop */
	MAX_ALIGNMENT = 256,
	CODE_BYTES = 32, /* around the address; libunwind looks there for a signal trampoline */
};

struct query {
	uintptr_t address;
	bool has_entry;
	unw_dyn_info_t table;
	uintptr_t skew;             /* added to every symbol; see aligned_expr() */
	uintptr_t loads[MAX_LOADS]; /* symbol ARCH_REGISTERS + n is the word at loads[n] */
	unsigned load_count, reads;
	uintptr_t readable_start, readable_size;
};

/* A value that libunwind has computed, as a symbol plus an offset. Symbols below ARCH_REGISTERS are
 * registers. */
struct term {
	unsigned symbol;
	int32_t offset;
};

extern int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
					      unw_proc_info_t *, int, void *);

static unw_addr_space_t space;

static uintptr_t symbol_value(const struct query *q, unsigned symbol)
{
	return ((uintptr_t)SYMBOL_MARK << 56) + ((2 * (uintptr_t)symbol + 1) << (SYMBOL_SHIFT - 1)) +
	       q->skew + 1;
}

static bool decode(const struct query *q, uintptr_t value, struct term *term)
{
	term->symbol = (unsigned)(value << 8 >> (8 + SYMBOL_SHIFT));

	intptr_t offset = (intptr_t)(value - symbol_value(q, term->symbol));

	term->offset = (int32_t)offset;
	return term->symbol < ARCH_REGISTERS + q->load_count && term->offset == offset;
}

/* Answers a read from the made-up stack with the symbol of that address. */
static int read_symbol(struct query *q, uintptr_t address, unw_word_t *value)
{
	/* For a DWARF expression libunwind reads single bytes, each out of an aligned word. The made-up slots
	 * are at odd addresses, so such a word has the top byte of one slot and seven bytes of the next. */
	bool straddles = address % sizeof(*value) == 0;
	unsigned n = 0;

	address += straddles;
	while (n < q->load_count && q->loads[n] != address)
		n++;
	if (n == MAX_LOADS)
		return -UNW_EINVAL;
	q->loads[n] = address;
	q->load_count += n == q->load_count;
	*value = symbol_value(q, ARCH_REGISTERS + n);
	if (straddles)
		*value = *value << 8 | SYMBOL_MARK;
	return 0;
}

static int access_mem(unw_addr_space_t as, unw_word_t address, unw_word_t *value, int write, void *argument)
{
	struct query *q = argument;

	(void)as;
	if (write || ++q->reads > MAX_READS)
		return -UNW_EINVAL;
	if (unlikely(address - q->readable_start >= q->readable_size)) {
		if (address >> 56 == SYMBOL_MARK)
			return read_symbol(q, address, value);
		*value = 0;
		return address - q->address + CODE_BYTES / 2 < CODE_BYTES ? 0 : -UNW_EINVAL;
	}
	memcpy(value, (const void *)address, sizeof(*value));
	return 0;
}

static int access_reg(unw_addr_space_t as, unw_regnum_t reg, unw_word_t *value, int write, void *argument)
{
	const struct query *q = argument;

	(void)as;
	if (write || reg < 0 || (reg >= ARCH_REGISTERS && reg != ARCH_PC))
		return -UNW_EBADREG;
	*value = reg == ARCH_PC ? q->address : symbol_value(q, (unsigned)reg);
	return 0;
}

static int find_proc_info(unw_addr_space_t as, unw_word_t ip, unw_proc_info_t *info, int unwind,
			  void *argument)
{
	struct query *q = argument;

	/* The error must not be UNW_ENOINFO, which would make libunwind guess a rule. */
	if (UNW_OBJ(dwarf_search_unwind_table)(as, ip, &q->table, info, unwind, argument) < 0)
		return -UNW_EINVAL;
	q->has_entry = true;
	return 0;
}

static void put_unwind_info(unw_addr_space_t as, unw_proc_info_t *info, void *argument)
{
	(void)as, (void)info, (void)argument;
}

static int no_dynamic_info(unw_addr_space_t as, unw_word_t *list, void *argument)
{
	(void)as, (void)list, (void)argument;
	return -UNW_ENOINFO;
}

bool derive_start(void)
{
	unw_accessors_t accessors = {
		.find_proc_info = find_proc_info,
		.put_unwind_info = put_unwind_info,
		.get_dyn_info_list_addr = no_dynamic_info,
		.access_mem = access_mem,
		.access_reg = access_reg,
	};

	space = unw_create_addr_space(&accessors, 0);
	return space && unw_set_caching_policy(space, UNW_CACHE_NONE) == 0;
}

/* libunwind wants a table as in .eh_frame_hdr. This one has one row, which comes before every address. */
static void make_table(struct query *q, uint8_t *tables, size_t entry)
{
	memcpy(tables, (int32_t[PRIVATE_TABLE_BYTES / 4]){ INT32_MIN, (int32_t)entry }, PRIVATE_TABLE_BYTES);
	q->table = (unw_dyn_info_t){
		.start_ip = q->address,
		.end_ip = q->address + 1,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = (unw_word_t)tables, .table_data = (unw_word_t)tables, .table_len = 1 },
	};
}

static int step(struct query *q, uintptr_t skew, unw_cursor_t *cursor)
{
	q->skew = skew;
	q->load_count = q->reads = 0;

	int rc = unw_init_remote(cursor, space, q);

	return rc < 0 ? rc : unw_step(cursor);
}

static struct rule_expr cfa_expr(const struct query *q, unw_cursor_t *cursor, struct term *cfa)
{
	unw_word_t value;
	struct term slot;

	if (unw_get_reg(cursor, UNW_REG_SP, &value) < 0 || !decode(q, value, cfa) || cfa->offset % 4)
		return (struct rule_expr){ 0 };
	if (cfa->symbol < ARCH_REGISTERS)
		return (struct rule_expr){ EXPR_VALUE, (uint8_t)cfa->symbol, 0, cfa->offset, 0 };
	if (!decode(q, q->loads[cfa->symbol - ARCH_REGISTERS], &slot) || slot.symbol >= ARCH_REGISTERS ||
	    slot.offset % 4)
		return (struct rule_expr){ 0 };
	return (struct rule_expr){ EXPR_LOAD, (uint8_t)slot.symbol, 0, slot.offset, cfa->offset };
}

/* As unw_get_save_loc(), which before libunwind 1.4 does not know where the pc of x86-64 is saved. The pc's
 * value tells that too, since it is the symbol of a register or of a load. */
static int save_location(const struct query *q, unw_cursor_t *cursor, int reg, unw_save_loc_t *saved)
{
	const int rc = unw_get_save_loc(cursor, reg, saved);
	unw_word_t value;
	struct term pc;

	if (!LIBUNWIND_BEFORE_1_4 || rc < 0 || reg != ARCH_PC || saved->type != UNW_SLT_NONE ||
	    unw_get_reg(cursor, UNW_REG_IP, &value) < 0 || !decode(q, value, &pc) || pc.offset)
		return rc;
	if (pc.symbol < ARCH_REGISTERS)
		*saved = (unw_save_loc_t){ .type = UNW_SLT_REG, .u.regnum = (unw_regnum_t)pc.symbol };
	else
		*saved = (unw_save_loc_t){ .type = UNW_SLT_MEMORY,
					   .u.addr = q->loads[pc.symbol - ARCH_REGISTERS] };
	return 0;
}

/* Finds the expression for a register that is saved at a rounded address. The frame is stepped again with
 * ever higher symbols: the slot stands still at first, and then jumps by the alignment. `expr.after` brings
 * the offset of the base from its symbol. */
static struct rule_expr aligned_expr(const struct query *first, int reg, uintptr_t slot,
				     struct rule_expr expr)
{
	struct query q = *first;
	unw_save_loc_t saved;
	unw_cursor_t cursor;

	for (int32_t skew = 8; skew <= MAX_ALIGNMENT; skew += 8) {
		if (step(&q, (uintptr_t)skew, &cursor) <= 0 || unw_get_save_loc(&cursor, reg, &saved) < 0)
			break;
		uintptr_t jump = saved.u.addr - slot;

		if (!jump)
			continue;
		if (jump > MAX_ALIGNMENT || (jump & (jump - 1)))
			break;
		/* At this skew the sum that is rounded lies one byte past a boundary, since the symbols are
		 * odd. */
		int32_t base = expr.after, before = -skew - base % (int32_t)jump;

		return (struct rule_expr){ EXPR_ALIGNED_LOAD, expr.base, (uint16_t)jump, before,
					   expr.offset + 1 + (int32_t)jump - skew - before };
	}
	return (struct rule_expr){ 0 };
}

static struct rule_expr saved_expr(const struct query *q, unw_cursor_t *cursor, int reg, struct term cfa)
{
	unw_save_loc_t saved;
	struct term slot;

	if (save_location(q, cursor, reg, &saved) < 0)
		return (struct rule_expr){ 0 };
	if (saved.type == UNW_SLT_REG && saved.u.regnum >= 0 && saved.u.regnum < ARCH_REGISTERS)
		return (struct rule_expr){ EXPR_VALUE, (uint8_t)saved.u.regnum, 0, 0, 0 };
	if (saved.type != UNW_SLT_MEMORY || !decode(q, saved.u.addr, &slot))
		return (struct rule_expr){ 0 };

	/* A rounded address is computed from the CFA, and before 1.4 libunwind puts the sp in its place. */
	if (LIBUNWIND_BEFORE_1_4 && slot.offset % 4 && slot.symbol == ARCH_SP)
		cfa = (struct term){ ARCH_SP, 0 };

	bool from_cfa = slot.symbol == cfa.symbol;
	int32_t base_offset = from_cfa ? cfa.offset : 0;
	struct rule_expr expr = { EXPR_LOAD, from_cfa ? EXPR_BASE_CFA : (uint8_t)slot.symbol, 0, 0, 0 };

	if ((!from_cfa && slot.symbol >= ARCH_REGISTERS) ||
	    __builtin_sub_overflow(slot.offset, base_offset, &expr.offset))
		return (struct rule_expr){ 0 };
	if (slot.offset % 4 == 0)
		return expr;
	expr.after = base_offset;
	return aligned_expr(q, reg, saved.u.addr, expr);
}

void derive_rule(uint8_t *tables, size_t entry, size_t size, uintptr_t address, struct rule *rule)
{
	struct query q = { .address = address, .readable_start = (uintptr_t)tables, .readable_size = size };
	unw_cursor_t cursor;
	struct term cfa;

	make_table(&q, tables, entry);

	int rc = space ? step(&q, 0, &cursor) : -UNW_ENOINFO;

	if (!q.has_entry) /* on some CPUs libunwind guesses a rule, whatever the error */
		rc = -UNW_ENOINFO;
	*rule = (struct rule){ .kind = rc == 0 ? RULE_END : RULE_NONE };
	if (rc <= 0)
		return;
	if (unw_is_signal_frame(&cursor) > 0) {
		rule->kind = RULE_SIGNAL;
		return;
	}
	rule->cfa = cfa_expr(&q, &cursor, &cfa);
	if (rule->cfa.kind == EXPR_UNKNOWN)
		return;
	rule->kind = RULE_FRAME;
	rule->pc = saved_expr(&q, &cursor, ARCH_RETURN_COLUMN, cfa);
	for (unsigned reg = 0; reg < ARCH_REGISTERS; reg++)
		if (rule_preserves(reg))
			rule->preserved[rule_index(reg)] = saved_expr(&q, &cursor, (int)reg, cfa);
}
