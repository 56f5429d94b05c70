#include "navigator/data/file_costs.h"

#include <string.h>

#include "analyse/transform/clients.h"

/* The time that one function has spent on one file. */
struct file_use {
	uint32_t file, client; /* the key */
	int64_t time;
};

struct file_uses {
	TABLE(struct file_use) all;
};

static void choose_clients(struct file_costs *files, const struct file_uses *uses, const struct slice *slice)
{
	for (uint32_t i = 0; i < uses->all.count; i++) {
		const struct file_use *use = &uses->all.items[i];
		struct file_cost *file = &files->all.items[use->file];
		if (use->client && (!file->client || use->time > file->client_time)) {
			file->client = &slice->graph.rows[use->client];
			file->client_time = use->time;
		}
	}
}

void file_costs_add(struct file_costs *files, enum traffic traffic, const struct slice *slice,
		    const struct run *const runs[SIDES], const struct graph_row *function)
{
	bool *under = function ? slice_nodes_under(slice, function) : NULL;
	uint32_t *clients = traffic == TRAFFIC_IO_TIME ? clients_find(&slice->view, true) : NULL;
	struct file_uses uses = { 0 };
	for (enum side side = 0; side < slice_sides(slice); side++) {
		for (uint32_t i = 0; i < slice->label_values[side].count; i++) {
			const struct label_value *item = &slice->label_values[side].items[i];
			if (under && !under[item->node])
				continue;
			const struct file_cost fresh = {
				.path = runs[side]->labels.items[item->label].values[FACET_PATH]
			};
			const uint32_t index = table_intern(&files->all, &fresh, sizeof fresh.path);
			const struct cost cost = { item->value, item->calls };
			cost_add(&files->all.items[index].costs[traffic][side], cost, COMBINE_SUM);
			cost_add(&files->total.costs[traffic][side], cost, COMBINE_SUM);
			if (clients && side == SIDE_RUN) {
				const struct file_use use = { index, clients[item->node], 0 };
				table_entry(&uses.all, &use, offsetof(struct file_use, time))->time +=
					item->value;
			}
		}
	}
	choose_clients(files, &uses, slice);
	table_free(&uses.all);
	free(clients);
	free(under);
}

static int compare_files(const void *left, const void *right, void *context)
{
	const struct file_cost *a = left, *b = right;
	const enum traffic traffic = *(const enum traffic *)context;
	return COMPARE(cost_change_size(b->costs[traffic]), cost_change_size(a->costs[traffic]))
		       ?: COMPARE(b->costs[TRAFFIC_IO_TIME][SIDE_RUN].value, a->costs[TRAFFIC_IO_TIME][SIDE_RUN].value) ?: strverscmp(a->path, b->path);
}

void file_costs_sort(struct file_costs *files, enum traffic traffic)
{
	array_sort(&files->all, compare_files, &traffic);
}
