#include "navigator/data/stack_cuts.h"

#include <math.h>

#include "analyse/transform/clients.h"
#include "navigator/data/mpi_marks.h"

#define NEARLY_ALL 0.98

/* Bounds the search for the depth at which stacks part, each step of which is a pass over the tree. */
enum { DEEPEST_PARTING = 64 };

static bool *find_own_functions(const struct view *view)
{
	bool *is_own = allocate(view->functions.count, sizeof *is_own);
	for (uint32_t i = 1; i < view->functions.count; i++)
		is_own[i] = clients_include(&view->functions.items[i]);
	return is_own;
}

/* The runtime's outer frames have depth 0. */
static uint32_t *find_depths(const struct view *view)
{
	const struct node *nodes = view->tree.nodes.items;
	uint32_t *depths = allocate(view->tree.nodes.count, sizeof *depths);
	bool *is_own = find_own_functions(view);
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		/* In a stripped program, _start has no name. */
		const bool is_start =
			!nodes[node].parent && string_starts(view_node_function(view, node)->symbol, "@{");
		const uint32_t above = depths[nodes[node].parent];
		depths[node] = above + (above || (is_own[nodes[node].key] && !is_start));
	}
	free(is_own);
	return depths;
}

static uint32_t *cut(const struct view *view, const uint32_t *depths, uint32_t depth)
{
	const struct node *nodes = view->tree.nodes.items;
	uint32_t *functions = allocate(view->tree.nodes.count, sizeof *functions);
	for (uint32_t node = 1; node < view->tree.nodes.count; node++)
		functions[node] = depths[node] <= depth ? nodes[node].key : functions[nodes[node].parent];
	return functions;
}

uint32_t *stack_cuts_at_depth(const struct view *view, uint32_t depth)
{
	uint32_t *depths = find_depths(view), *functions = cut(view, depths, depth);
	free(depths);
	return functions;
}

uint32_t *stack_cuts_at_owner(const struct view *view)
{
	const struct node *nodes = view->tree.nodes.items;
	uint32_t *functions = allocate(view->tree.nodes.count, sizeof *functions);
	bool *is_own = find_own_functions(view);
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const uint32_t above = functions[nodes[node].parent];
		functions[node] = is_own[above] && !is_own[nodes[node].key] ? above : nodes[node].key;
	}
	free(is_own);
	return functions;
}

uint32_t *stack_cuts_at_mpi(const struct slice *slice)
{
	const struct tree *tree = &slice->view.tree;
	uint32_t *functions = allocate(tree->nodes.count, sizeof *functions);
	bool *in_mpi = mpi_marks_nodes(slice);
	for (uint32_t node = 1; node < tree->nodes.count; node++) {
		const uint32_t parent = tree->nodes.items[node].parent;
		functions[node] = in_mpi[parent] ? functions[parent] : tree->nodes.items[node].key;
	}
	free(in_mpi);
	return functions;
}

static bool stacks_part(const struct view *view, const double *weights, const uint32_t *depths,
			uint32_t depth)
{
	uint32_t *functions = cut(view, depths, depth);
	double *sums = allocate(view->functions.count, sizeof *sums), total = 0, largest = 0;
	for (uint32_t node = 0; node < view->tree.nodes.count; node++) {
		/* A marker such as [unsampled] has depth 0, and is no part of the program. */
		if (!depths[node])
			continue;
		total += weights[node];
		largest = fmax(largest, sums[functions[node]] += weights[node]);
	}
	free(sums);
	free(functions);
	return largest < NEARLY_ALL * total;
}

struct depths stack_cuts_find_depths(const struct view *view, const double *weights)
{
	uint32_t *depths = find_depths(view);
	struct depths found = { 1, 1 };
	for (uint32_t node = 1; node < view->tree.nodes.count; node++)
		if (weights[node] > 0 && depths[node] > found.deepest)
			found.deepest = depths[node];
	while (found.parting < found.deepest && found.parting < DEEPEST_PARTING &&
	       !stacks_part(view, weights, depths, found.parting))
		found.parting++;
	free(depths);
	return found;
}
