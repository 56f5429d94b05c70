#include "navigator/data/holders.h"

#include <string.h>

#include "analyse/transform/leaks.h"

/* Templates of the C++ library are compiled into the program, so only their names give them away. In a
 * mangled name, St is std::, and the other letters after S stand for its allocator, strings and streams. */
static bool is_standard_cxx(const char *symbol)
{
	static const char *const mangled[] = { "St", "Sa", "Sb", "Ss", "Si", "So", "Sd", "9__gnu_cxx", NULL };
	static const char *const plain[] = { "std::", "__gnu_cxx::", NULL };
	return string_starts(symbol, "_Z") ? string_starts_any(symbol + strspn(symbol, "_ZNKVRO"), mangled)
					   : string_starts_any(symbol, plain);
}

bool holders_can_be_client(const struct function *function)
{
	return !leaks_is_runtime_file(function->file) && !is_standard_cxx(function->symbol) &&
	       function->name[0] != '[' && strcmp(function->symbol, "_start") != 0;
}

/* Two different functions on the way from a node to the root that can be clients, the nearest first; 0 for
 * none. */
struct nearest {
	uint32_t first, second;
};

/* Returns, for free(), the function that is the client of each node, or 0. A recursive function is not its
 * own client. */
static uint32_t *find_clients(const struct view *view)
{
	const struct node *nodes = view->tree.nodes.items;
	bool *can_be = allocate(view->functions.count, sizeof *can_be);
	struct nearest *nearest = allocate(view->tree.nodes.count, sizeof *nearest);
	uint32_t *clients = allocate(view->tree.nodes.count, sizeof *clients);
	for (uint32_t i = 1; i < view->functions.count; i++)
		can_be[i] = holders_can_be_client(&view->functions.items[i]);
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const struct nearest above = nearest[nodes[node].parent];
		const uint32_t function = nodes[node].key;
		clients[node] = above.first == function ? above.second : above.first;
		nearest[node] = can_be[function] ? (struct nearest){ function, clients[node] } : above;
	}
	free(nearest);
	free(can_be);
	return clients;
}

/* What one function holds for one client. */
struct holding {
	uint32_t function, client; /* the key */
	struct cost held[SIDES];
};

struct holdings {
	TABLE(struct holding) all;
};

static void sum_holdings(struct holdings *holdings, struct cost kept[SIDES], const struct view *view,
			 unsigned flags)
{
	enum verdict *verdicts =
		flags & HOLDERS_ONLY_LEAKS ? leaks_judge(view, &(struct suppressions){ 0 }) : NULL;
	uint32_t *clients = find_clients(view);
	for (uint32_t node = 0; node < view->tree.nodes.count; node++) {
		struct node_costs own = view_self_costs(view, node);
		for (enum side side = 0; (flags & HOLDERS_BY_COUNT) && side < SIDES; side++)
			own.sides[side] = (struct cost){ own.sides[side].calls, own.sides[side].value };
		if (!cost_magnitude(own.sides))
			continue;
		const struct holding key = { view->tree.nodes.items[node].key, .client = clients[node] };
		view_add_costs(
			view,
			verdicts && verdicts[node] != VERDICT_LEAK
				? kept
				: table_entry(&holdings->all, &key, offsetof(struct holding, held))->held,
			own.sides);
	}
	free(clients);
	free(verdicts);
}

/* Keeps the holdings of one function together, with its largest first. */
static int compare_holdings(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct holding *a = left, *b = right;
	return COMPARE(a->function, b->function) ?: COMPARE(b->held[SIDE_RUN].value, a->held[SIDE_RUN].value)
		?: COMPARE(cost_size(b->held), cost_size(a->held)) ?: COMPARE(b->client, a->client);
}

static int compare_holders(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct holder *a = left, *b = right;
	return COMPARE(cost_magnitude(b->held), cost_magnitude(a->held))
		       ?: COMPARE(a->row->rank, b->row->rank);
}

void holders_find(struct holders *holders, const struct slice *slice, unsigned flags)
{
	struct holdings holdings = { 0 };
	*holders = (struct holders){ 0 };
	sum_holdings(&holdings, holders->kept, &slice->view, flags);
	array_sort(&holdings.all, compare_holdings, NULL);
	for (uint32_t i = 0; i < holdings.all.count;) {
		const struct holding *largest = &holdings.all.items[i];
		struct holder holder = { &slice->graph.rows[largest->function],
					 .client = largest->client ? &slice->graph.rows[largest->client]
								   : NULL };
		for (; i < holdings.all.count && holdings.all.items[i].function == largest->function; i++)
			view_add_costs(&slice->view, holder.held, holdings.all.items[i].held);
		const enum side side = holder.held[SIDE_RUN].value ? SIDE_RUN : SIDE_BASELINE;
		holder.client_part =
			largest->held[side].value > 0 && holder.held[side].value > largest->held[side].value
				? (double)largest->held[side].value / (double)holder.held[side].value
				: 1;
		view_add_costs(&slice->view, holders->held, holder.held);
		*array_push(&holders->all) = holder;
	}
	array_sort(&holders->all, compare_holders, NULL);
	table_free(&holdings.all);
}
