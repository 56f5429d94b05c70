/* describe.c - asks the sources of rules in turn: the object's .eh_frame, the shapes of code that never has
 * tables, and the tables in the object's file. */
#include "lib/unwind/describe.h"

#include "lib/base/fault_guard.h"
#include "lib/loader/symbols.h"
#include "lib/unwind/object_tables.h"
#include "lib/unwind/start_files.h"

#include <sys/auxv.h>

enum { ENTRY_BYTES = 64, WORD = sizeof(uintptr_t) };

/* The rule for Arm code that has pushed fp and the return address, and nothing else. */
static struct rule frame_record_rule(void)
{
	struct rule rule = rule_of_leaf(RULE_FRAME, 2 * WORD);

	rule.pc = (struct rule_expr){ .kind = EXPR_LOAD, .base = EXPR_BASE_CFA, .offset = -WORD };
	rule.preserved[rule_index(ARCH_FP)] =
		(struct rule_expr){ .kind = EXPR_LOAD, .base = EXPR_BASE_CFA, .offset = -2 * WORD };
	return rule;
}

/* On Arm the PLT pushes two words, the second of them the return address, before it jumps to the loader's
 * resolver of lazy bindings. glibc's tables for the resolver leave those words out of its frame. That shows,
 * from its third instruction on, as a return address above the CFA. This puts them back into the rule. */
static void mend_resolver_rule(const struct cfi_entry *entry, struct rule *rule)
{
	struct rule body = cfi_rule(entry, entry->start + sizeof(uint32_t[2]));

	if (body.pc.base != EXPR_BASE_CFA || body.pc.offset != WORD)
		return;
	rule->cfa.offset += 2 * WORD;
	rule->pc.offset -= rule->pc.base == EXPR_BASE_CFA ? 2 * WORD : 0;
	for (struct rule_expr *saved = rule->preserved; saved < rule->preserved + RULE_PRESERVED; saved++)
		saved->offset -= saved->base == EXPR_BASE_CFA ? 2 * WORD : 0;
}

static struct rule rule_by_shape(const struct image *image, uintptr_t address)
{
	int pushed = ARCH_CALL_PUSHES ? -1 : start_files_arm_frame(image, address);

	if (ARCH_CALL_PUSHES && start_files_cover(image, address))
		return rule_of_leaf(RULE_START_FILE, 0);
	if (pushed >= 0)
		return pushed ? frame_record_rule() : rule_of_leaf(RULE_FRAME, 0);
	if (address - getauxval(AT_ENTRY) < ENTRY_BYTES)
		return (struct rule){ .kind = RULE_END }; /* _start() has no unwind tables in older glibc */
	pushed = arch_pushed_by_plt(address + 1);
	return pushed >= 0 ? rule_of_leaf(RULE_FRAME, pushed) : (struct rule){ .kind = RULE_NONE };
}

struct query {
	const struct object *object;
	uintptr_t address;
	struct description *found;
};

static void find_rule(void *argument)
{
	const struct query *query = argument;
	const struct image *image = &query->object->image;
	struct description *found = query->found;
	uintptr_t address = query->address;
	struct cfi_entry entry;

	if (!object_tables_find(image, address, &entry)) {
		uintptr_t segment = image->bias + image_segment(image, PT_LOAD, PF_X, address)->p_vaddr;

		found->start = entry.end > segment ? entry.end : segment;
		found->rule = rule_by_shape(image, address);
		if (found->rule.kind != RULE_NONE || range_holds(&objects_loader, address) ||
		    !object_tables_find_in_file(query->object, address, &entry))
			return;
	}
	found->start = entry.start;
	found->rule = cfi_rule(&entry, address);
	if (!ARCH_CALL_PUSHES && found->rule.kind == RULE_FRAME && range_holds(&objects_loader, address))
		mend_resolver_rule(&entry, &found->rule);
}

struct description describe_in_object(struct object *object, uintptr_t address)
{
	struct description found = { .rule.kind = RULE_NONE };

	fault_guard_run(find_rule, &(struct query){ object, address, &found });
	if (arch_is_trampoline(address + 1))
		found.rule = (struct rule){ .kind = RULE_SIGNAL };
	found.name = symbols_find(object, address, &found.start);
	return found;
}
