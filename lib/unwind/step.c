/* step.c - evaluates full unwind rules, and reads the stack without faulting. */
#include "lib/unwind/step.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/sys.h"
#include "lib/loader/objects.h"
#include "lib/loader/private_library.h"
#include "lib/unwind/generated.h"
#include "lib/unwind/guess.h"

#include <string.h>

enum { MAX_DOWNWARD_STEPS = 64, MAX_NESTING = 3, EFFORT_OF_GUESS = 10, EFFORT_OF_UNSURE = 200 };

extern void *__libc_stack_end;

static bool try_page(struct stepper *s, uintptr_t address)
{
	uintptr_t page = address & -(uintptr_t)SYS_PAGE;

	if (page >= s->tried_low && page < s->tried_high)
		return true;
	if (!sys_readable(page))
		return false;
	if (page != s->tried_high)
		s->tried_low = page;
	s->tried_high = page + SYS_PAGE;
	return true;
}

uintptr_t step_limit(const struct stepper *s, uintptr_t sp)
{
	return sp >= s->tried_low && sp < s->tried_high ? s->tried_high : stack_limit(s->walk->stack, sp);
}

static bool read_copy(const struct stepper *s, uintptr_t address, uintptr_t *value)
{
	uintptr_t offset = address - s->walk->fresh[0].at.sp;

	if (offset >= s->copy_bytes || s->copy_bytes - offset < sizeof(*value))
		return false;
	memcpy(value, s->copy + offset, sizeof(*value));
	return true;
}

/* Probes the page first, unless the word lies between the frame's sp and the stack's known end. Below sp even
 * a thread's own stack may hold guard pages, as it does under Java. */
static bool read_word(struct stepper *s, size_t index, uintptr_t address, uintptr_t *value)
{
	uintptr_t sp = s->walk->fresh[index].at.sp, last = address + sizeof(*value) - 1;

	if (s->copy)
		return read_copy(s, address, value);
	if ((address < sp || last < address || last >= step_limit(s, sp)) &&
	    !(try_page(s, address) && try_page(s, last)))
		return false;
	// NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the address is known to be readable
	memcpy(value, (const void *)address, sizeof(*value));
	return true;
}

static const struct rule *rule_at(const struct stepper *s, size_t index)
{
	return sites_rule(site_id(s->walk->fresh[index].entry));
}

/* Reads a register from the signal context that lies on the stack at the trampoline's frame, fresh[index]. */
static bool read_interrupted(struct stepper *s, size_t index, unsigned reg, uintptr_t *value)
{
	const ucontext_t *context = arch_trampoline_context(s->walk->fresh[index].at.sp);

	return read_word(s, index, (uintptr_t)arch_context_slot(context, reg), value);
}

static bool register_at(struct stepper *s, size_t index, unsigned reg, unsigned nesting, uintptr_t *value);

/* Evaluates `expr` in the frame fresh[index]. Sets *slot to the address that was read, or to 0 if none
 * was. */
static bool evaluate(struct stepper *s, size_t index, const struct rule_expr *expr, uintptr_t cfa,
		     unsigned nesting, uintptr_t *slot, uintptr_t *value)
{
	uintptr_t address = cfa;

	*slot = 0;
	if (expr->kind == EXPR_UNKNOWN ||
	    (expr->base != EXPR_BASE_CFA && !register_at(s, index, expr->base, nesting, &address)))
		return false;
	address += (uintptr_t)(intptr_t)expr->offset;
	if (expr->kind == EXPR_VALUE) {
		*value = address;
		return true;
	}
	uintptr_t after = (uintptr_t)(intptr_t)expr->after;

	*slot = expr->kind == EXPR_LOAD ? address : (address & -(uintptr_t)expr->alignment) + after;
	if (!read_word(s, index, *slot, value))
		return false;
	*value += expr->kind == EXPR_LOAD ? after : 0;
	return true;
}

/* Finds the value that `reg` has in the frame fresh[index]. The walk carries only sp and fp from frame to
 * frame. Any other register is looked for in the nearest callee that saved it, and at last among the
 * innermost frame's registers. */
static bool register_at(struct stepper *s, size_t index, unsigned reg, unsigned nesting, uintptr_t *value)
{
	const struct fresh_frame *fresh = s->walk->fresh;
	uintptr_t slot;

	if (reg == ARCH_SP || reg == ARCH_FP) {
		*value = reg == ARCH_SP ? fresh[index].at.sp : fresh[index].at.fp;
		return true;
	}
	while (index--) {
		const struct rule *rule = rule_at(s, index);

		if (rule->kind == RULE_SIGNAL)
			return read_interrupted(s, index, reg, value);
		if (!rule_preserves(reg) || nesting == MAX_NESTING ||
		    (fresh[index].entry & (QUICK | QUICK_BY_CHAIN)) == QUICK_BY_CHAIN)
			return false;

		const struct rule_expr *expr = &rule->preserved[rule_index(reg)];

		if (expr->kind != EXPR_VALUE || expr->base != reg)
			return evaluate(s, index, expr, fresh[index + 1].at.sp, nesting + 1, &slot, value);
	}
	if (s->context)
		*value = *arch_context_slot(s->context, reg);
	else if (s->registers && rule_preserves(reg))
		*value = s->registers[reg];
	else
		return s->wants_registers = rule_preserves(reg) && !s->is_blocked && !s->copy, false;
	return true;
}

/* The functions of start_files.h keep at most one word on the stack, so the caller's sp is the next multiple
 * of 16 above theirs. That word is the caller's fp if the function has made fp point at it. By the time that
 * a copy of the stack is walked, the calling code may be unloaded, so that is not read. */
static bool step_start_file(struct stepper *s, size_t index, struct position *caller)
{
	struct position at = s->walk->fresh[index].at;
	uintptr_t callee;

	*caller = (struct position){ .sp = round_up(at.sp + 1, 16), .fp = at.fp };
	return read_word(s, index, caller->sp - sizeof(uintptr_t), &caller->pc) &&
	       objects_cover(caller->pc) && (s->copy || arch_follows_call(caller->pc, &callee)) &&
	       (at.fp != at.sp || read_word(s, index, at.sp, &caller->fp));
}

static bool step_frame(struct stepper *s, size_t index, const struct rule *rule, struct position *caller)
{
	uintptr_t slot;

	if (rule->kind == RULE_START_FILE)
		return step_start_file(s, index, caller);
	if (rule->kind == RULE_SIGNAL) {
		if (!read_interrupted(s, index, ARCH_PC, &caller->pc))
			return false;
		caller->pc++;
		return read_interrupted(s, index, ARCH_SP, &caller->sp) &&
		       read_interrupted(s, index, ARCH_FP, &caller->fp);
	}
	if (!evaluate(s, index, &rule->cfa, 0, 0, &slot, &caller->sp) ||
	    !evaluate(s, index, &rule->pc, caller->sp, 0, &slot, &caller->pc))
		return false;
	caller->pc = arch_plain_address(caller->pc);
	if (!evaluate(s, index, &rule->preserved[rule_index(ARCH_FP)], caller->sp, 0, &slot, &caller->fp))
		caller->fp = 0; /* most callers do not need it */
	return !s->wants_registers;
}

static bool is_interrupted(const struct stepper *s, size_t index)
{
	return index ? rule_at(s, index - 1)->kind == RULE_SIGNAL : s->context || s->is_blocked || s->copy;
}

static bool is_on_fiber(const struct stepper *s, uintptr_t sp)
{
	return stack_limit(s->walk->stack, sp) == sp;
}

/* Whoever makes a fiber puts a return address on its stack that no call has left, such as glibc's
 * __start_context or Go's goexit. */
static bool is_planted(const struct stepper *s, size_t index)
{
	const struct fresh_frame *frame = &s->walk->fresh[index];

	return index && !is_interrupted(s, index) && is_on_fiber(s, frame->at.sp) &&
	       sites_get(site_id(frame->entry))->file && !guess_may_return_to(frame->at.pc);
}

enum step step_salvage(const struct stepper *s, size_t *count)
{
	if (*count && !s->walk->fresh[*count - 1].entry) /* sites_confirm() has found no code there */
		--*count;
	for (size_t index = 0; index < *count; index++) {
		if (is_planted(s, index)) {
			*count = index;
			return STEP_ZERO;
		}
	}
	*count = s->sure_frames ?: *count;
	return STEP_FAILED;
}

/* A fiber starts with a frame pointer of 0. Only a step between two stacks may lead downwards. */
static bool is_likely_caller(const struct stepper *s, struct position at, struct position caller)
{
	return caller.sp <= STEP_MAX_SP &&
	       (caller.sp >= at.sp || is_on_fiber(s, at.sp) || is_on_fiber(s, caller.sp)) &&
	       (guess_may_return_to(caller.pc) ||
		(!caller.fp && is_on_fiber(s, caller.sp) && objects_cover(caller.pc)));
}

static bool step_by_chain(struct stepper *s, size_t index, struct position *caller)
{
	struct position at = s->walk->fresh[index].at;

	caller->sp = at.fp + 2 * sizeof(uintptr_t);
	if (at.fp % sizeof(uintptr_t) || at.fp < at.sp || !read_word(s, index, at.fp, &caller->fp) ||
	    !read_word(s, index, at.fp + sizeof(uintptr_t), &caller->pc))
		return false;
	caller->pc = arch_plain_address(caller->pc);
	s->walk->fresh[index].entry |= QUICK_BY_CHAIN;
	return true;
}

/* The code comes before the frame pointer, which would pass over the caller of a function that keeps none. */
static enum step step_by_guess(struct stepper *s, size_t index, struct position *caller)
{
	struct position at = s->walk->fresh[index].at;
	uint32_t site = site_id(s->walk->fresh[index].entry);
	bool is_after_call = !is_interrupted(s, index);

	if (!private_api || is_planted(s, index))
		return STEP_FAILED;
	if (sites_rule(site)->kind == RULE_NONE)
		sites_read_code(site, at.pc - !is_after_call, is_after_call);

	bool is_found = sites_rule(site)->kind == RULE_READ &&
			step_frame(s, index, sites_rule(site), caller) && is_likely_caller(s, at, *caller);
	bool is_entry = sites_rule(site)->kind == RULE_SWITCHED;

	if (!is_found && !is_entry &&
	    (s->wants_registers || !step_by_chain(s, index, caller) || !is_likely_caller(s, at, *caller)))
		return STEP_FAILED;
	guess_note(site);
	s->sure_frames = s->sure_frames ?: index + 1;
	return is_entry ? STEP_ZERO : STEP_ON;
}

/* Generated code that has no registered tables must be looked at again in each walk. */
static bool is_unsure(const struct stepper *s, size_t index)
{
	const struct site *site = sites_get(site_id(s->walk->fresh[index].entry));

	return !site->file && !site->generated->is_registered;
}

enum step step_out(struct stepper *s, size_t index, struct position *caller)
{
	struct position *at = &s->walk->fresh[index].at;
	site_entry *entry = &s->walk->fresh[index].entry;

	/* A dump may walk copies, whose code has often been unmapped, and it does not survive a fault. */
	if (is_unsure(s, index) && !(*entry = sites_confirm(*entry, at->pc, !s->copy)))
		return STEP_FAILED;

	const struct rule *rule = rule_at(s, index);
	bool has_tables = rule->kind >= RULE_END;

	s->walk->extra_effort += is_unsure(s, index) ? EFFORT_OF_UNSURE : has_tables ? 0 : EFFORT_OF_GUESS;
	if (is_unsure(s, index) && ++s->unsure_frames > WALK_UNSURE_FRAMES)
		return STEP_FAILED;
	/* The loader's entry point, which runs the libraries' constructors, has no unwind tables. It is known
	 * by an sp within 64 bytes of the one that the process began with. */
	if (rule->kind == RULE_END || (!has_tables && range_holds(&objects_loader, at->pc) &&
				       (uintptr_t)__libc_stack_end - at->sp + 64 <= 128))
		return STEP_ENTRY;
	if (s->is_blocked && !at->fp && rule->kind == RULE_FRAME && rule->cfa.base == ARCH_FP)
		at->fp = infer_fp(&s->walk->fresh[index], stack_limit(s->walk->stack, at->sp));

	enum step step = !has_tables                          ? step_by_guess(s, index, caller)
			 : step_frame(s, index, rule, caller) ? STEP_ON
							      : STEP_FAILED;

	if (step != STEP_ON)
		return step;
	if (caller->sp > STEP_MAX_SP || (caller->sp <= at->sp && ++s->downward_steps > MAX_DOWNWARD_STEPS))
		return STEP_FAILED;
	/* A wrong guess leads to zeros far more often than to a thread's entry point. */
	return caller->pc ? STEP_ON : s->sure_frames && !is_on_fiber(s, caller->sp) ? STEP_FAILED : STEP_ZERO;
}

static bool add_input(struct stepper *s, size_t index, const struct rule_expr *expr, uintptr_t cfa,
		      struct step_inputs *inputs)
{
	uintptr_t slot, value;

	if (!evaluate(s, index, expr, cfa, 0, &slot, &value) ||
	    (slot && inputs->slot_count == STEP_MAX_SLOTS))
		return false;
	if (slot)
		inputs->slots[inputs->slot_count++] = (const uintptr_t *)slot;
	if (expr->base != EXPR_BASE_CFA && expr->base != ARCH_SP)
		inputs->registers |= 1U << expr->base;
	return true;
}

bool step_inputs(struct stepper *s, size_t index, uintptr_t cfa, uint32_t wanted, struct step_inputs *inputs)
{
	const struct rule *rule = rule_at(s, index);
	site_entry entry = s->walk->fresh[index].entry;
	bool known = !s->copy && !(wanted & ~ARCH_PRESERVED) && !is_unsure(s, index) &&
		     (rule->kind == RULE_FRAME || (rule->kind == RULE_READ && !(entry & QUICK_BY_CHAIN)));

	*inputs = (struct step_inputs){ 0 };
	known = known && add_input(s, index, &rule->cfa, cfa, inputs) &&
		add_input(s, index, &rule->pc, cfa, inputs);
	for (; known && wanted; wanted &= wanted - 1)
		known = add_input(s, index, &rule->preserved[rule_index((unsigned)__builtin_ctz(wanted))],
				  cfa, inputs);
	return known;
}
