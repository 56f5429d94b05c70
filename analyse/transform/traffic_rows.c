#include "analyse/transform/traffic_rows.h"

#include "analyse/transform/clients.h"
#include "analyse/transform/mpi.h"

/* Returns, for free(), the outermost call of MPI in each node's stack. */
static uint32_t *find_mpi_entries(const struct view *view)
{
	uint32_t *entries = allocate(view->tree.nodes.count, sizeof(*entries));

	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const struct function *function = view_node_function(view, node);

		entries[node] = entries[view->tree.nodes.items[node].parent];
		if (!entries[node] && mpi_names_call(function->symbol) &&
		    mpi_has_function(function->symbol, function->file))
			entries[node] = view->tree.nodes.items[node].key;
	}
	return entries;
}

int traffic_calls_open(struct traffic_calls *calls, const struct view_spec *spec, enum traffic time,
		       struct error *err)
{
	struct view_spec own = *spec;

	own.baseline = NULL;
	own.counter = traffic_counters[time].name;
	own.options.keys = (struct keys){ 0 };
	own.options.maps_nodes = true;
	*calls = (struct traffic_calls){ .profile = spec->run, .time = time };
	if (view_from_spec(&own, &calls->view, err) < 0)
		return -1;
	calls->clients = clients_find(&calls->view, true);
	calls->mpi_entries = time == TRAFFIC_IO_TIME ? find_mpi_entries(&calls->view) : NULL;
	return 0;
}

void traffic_calls_close(struct traffic_calls *calls)
{
	view_free(&calls->view);
	free(calls->clients);
	free(calls->mpi_entries);
}

static void add_counter(struct traffic_rows *rows, const struct traffic_calls *calls, unsigned keys,
			enum traffic traffic)
{
	const struct profile *profile = calls->profile;
	const struct column *column = profile_find_column(profile, traffic_counters[traffic].name);

	for (uint32_t i = 0; column && i < column->amounts.count; i++) {
		const struct amount amount = column->amounts.items[i];
		const uint32_t node = calls->view.mapped_nodes.items[profile->places.items[i].node];
		struct traffic_row key = { 0 };

		if (amount_is_zero(amount) || node == NO_INDEX)
			continue;
		if (keys & TRAFFIC_BY_CALL)
			key.call = view_node_function(&calls->view, node);
		if ((keys & TRAFFIC_BY_CLIENT) && calls->clients[node])
			key.client = &calls->view.functions.items[calls->clients[node]];
		if ((keys & TRAFFIC_BY_CLIENT) && calls->mpi_entries && calls->mpi_entries[node])
			key.in_mpi = &calls->view.functions.items[calls->mpi_entries[node]];
		if (keys & TRAFFIC_BY_PATH)
			key.path = profile->labels.items[profile->places.items[i].labels].path;
		cost_add(&table_entry(&rows->all, &key, offsetof(struct traffic_row, costs))->costs[traffic],
			 (struct cost){ amount.value, amount.count }, column->counter.combine);
	}
}

static int compare_functions(const struct function *a, const struct function *b)
{
	return a && b ? string_compare(a->name, b->name) ?: string_compare(a->file, b->file)
		      : COMPARE(!a, !b);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct traffic_row *a = left, *b = right;
	const enum traffic time = ((const struct traffic_calls *)context)->time;

	return COMPARE(b->costs[time].value, a->costs[time].value) ?: string_compare(a->path, b->path)
	       ?: compare_functions(a->call, b->call) ?: compare_functions(a->client, b->client) ?: compare_functions(a->in_mpi, b->in_mpi);
}

struct traffic_rows traffic_rows_find(const struct traffic_calls *calls, unsigned keys)
{
	struct traffic_rows rows = { 0 };

	if (!keys)
		table_intern(&rows.all, &(struct traffic_row){ 0 }, offsetof(struct traffic_row, costs));
	for (enum traffic traffic = 0; traffic < TRAFFICS; traffic++)
		if (traffic_time_of(traffic) == calls->time)
			add_counter(&rows, calls, keys, traffic);
	array_sort(&rows.all, compare_rows, calls);
	return rows;
}
