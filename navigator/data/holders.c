#include "navigator/data/holders.h"

/* Each has all that one function holds for one client. */
struct holdings {
	TABLE(struct holding) all;
};

static void sum_holdings(struct holdings *holdings, struct cost kept[SIDES], const struct slice *slice,
			 unsigned flags)
{
	for (uint32_t i = 0; i < slice->holdings.count; i++) {
		struct holding own = slice->holdings.items[i];
		if (!(flags & HOLDERS_BY_COUNT ? own.has_calls : own.has_value))
			continue;
		for (enum side side = 0; (flags & HOLDERS_BY_COUNT) && side < SIDES; side++)
			own.held[side] = (struct cost){ own.held[side].calls, own.held[side].value };
		const struct holding key = { own.function, .client = own.client };
		view_add_costs(
			&slice->view,
			(flags & HOLDERS_ONLY_LEAKS) && !own.is_leak
				? kept
				: table_entry(&holdings->all, &key, offsetof(struct holding, is_leak))->held,
			own.held);
	}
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
	sum_holdings(&holdings, holders->kept, slice, flags);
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
