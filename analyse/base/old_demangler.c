#include "analyse/base/old_demangler.h"

#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/libiberty.h"

/* The larger array has an item of 16 bytes for each pair of a template and a reference to a template's
 * parameter. */
enum { MAX_COMPONENTS = 1 << 18, MAX_PAIRS = 1 << 18 };

struct children {
	const struct demangle_component *left, *right; /* either may be NULL */
};

static struct children children_of(const struct demangle_component *part)
{
	switch (part->type) {
	case DEMANGLE_COMPONENT_NAME:
	case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
	case DEMANGLE_COMPONENT_FUNCTION_PARAM:
	case DEMANGLE_COMPONENT_SUB_STD:
	case DEMANGLE_COMPONENT_BUILTIN_TYPE:
	case DEMANGLE_COMPONENT_OPERATOR:
	case DEMANGLE_COMPONENT_CHARACTER:
	case DEMANGLE_COMPONENT_NUMBER:
	case DEMANGLE_COMPONENT_UNNAMED_TYPE:
	case DEMANGLE_COMPONENT_FIXED_TYPE:
		return (struct children){ 0 };
	case DEMANGLE_COMPONENT_CTOR:
		return (struct children){ .left = part->u.s_ctor.name };
	case DEMANGLE_COMPONENT_DTOR:
		return (struct children){ .left = part->u.s_dtor.name };
	case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
		return (struct children){ .left = part->u.s_extended_operator.name };
	case DEMANGLE_COMPONENT_LAMBDA:
	case DEMANGLE_COMPONENT_DEFAULT_ARG:
		return (struct children){ .left = part->u.s_unary_num.sub };
	default:
		return (struct children){ part->u.s_binary.left, part->u.s_binary.right };
	}
}

struct unvisited {
	const struct demangle_component *part;
};

static bool is_small(const struct demangle_component *tree)
{
	ARRAY(struct unvisited) waiting = { 0 };
	uint64_t components = 0, templates = 0, references = 0;

	array_push(&waiting)->part = tree;
	while (waiting.count && ++components <= MAX_COMPONENTS) {
		const struct demangle_component *part = waiting.items[--waiting.count].part;
		const struct children children = children_of(part);

		templates += part->type == DEMANGLE_COMPONENT_TEMPLATE;
		if (children.left) {
			references += children.left->type == DEMANGLE_COMPONENT_TEMPLATE_PARAM &&
				      (part->type == DEMANGLE_COMPONENT_REFERENCE ||
				       part->type == DEMANGLE_COMPONENT_RVALUE_REFERENCE);
			array_push(&waiting)->part = children.left;
		}
		if (children.right)
			array_push(&waiting)->part = children.right;
	}
	array_free(&waiting);
	return components <= MAX_COMPONENTS && (templates + 1) * references <= MAX_PAIRS;
}

bool old_demangler_can_take(const char *symbol, int flags)
{
	const char *mangled = strstr(symbol, "_Z"); /* it may follow a prefix such as _GLOBAL__I_ */
	void *memory = NULL;

	if (!mangled)
		return true;
	const struct demangle_component *tree = cplus_demangle_v3_components(mangled, flags, &memory);
	const bool can_take = tree && is_small(tree);
	free(memory);
	return can_take;
}
