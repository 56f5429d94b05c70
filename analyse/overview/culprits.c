#include "analyse/overview/culprits.h"

#include "analyse/transform/clients.h"
#include "analyse/transform/mpi.h"

/* A native frame without a file is the name of a call that --mpi or --io has recorded. */
bool culprits_is_programs(const struct view *view, const struct function *function)
{
	return clients_include(function) &&
	       (function->kind != FRAME_NATIVE || function->file != view->functions.items[0].file);
}

void culprits_open(struct culprits *culprits, const struct job *job)
{
	const struct view *view = &job->view;
	const struct node *nodes = view->tree.nodes.items;
	bool *is_own = allocate(view->functions.count, sizeof(*is_own)),
	     *is_mpi = allocate(view->functions.count, sizeof(*is_mpi));
	bool *in_mpi = allocate(view->tree.nodes.count, sizeof(*in_mpi));

	*culprits = (struct culprits){ job, allocate(view->tree.nodes.count, sizeof(uint32_t)),
				       allocate(view->tree.nodes.count, sizeof(uint32_t)) };
	for (uint32_t i = 1; i < view->functions.count; i++) {
		is_own[i] = culprits_is_programs(view, &view->functions.items[i]);
		is_mpi[i] = mpi_has_function(view->functions.items[i].symbol, view->functions.items[i].file);
	}
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const uint32_t parent = nodes[node].parent, function = nodes[node].key;
		const bool is_caller =
			!(in_mpi[node] = in_mpi[parent] || is_mpi[function]) && is_own[function];

		culprits->callers[node] = is_caller ? function : culprits->callers[parent];
		culprits->calls[node] = is_caller ? 0 : culprits->calls[parent] ?: function;
	}
	free(is_own);
	free(is_mpi);
	free(in_mpi);
}

void culprits_close(struct culprits *culprits)
{
	free(culprits->callers);
	free(culprits->calls);
}

struct sums {
	TABLE(struct culprit) table;
};

static struct culprit *sum_at(const struct culprits *culprits, struct sums *sums,
			      const struct culprit_search *search, uint32_t place)
{
	const struct job *job = culprits->job;
	const struct place at = job->profile->places.items[place];
	const uint32_t node = job->view.mapped_nodes.items[at.node];
	const struct lane *lane = job_lane(job, place);

	if (!lane || !lane->is_counted || node == NO_INDEX ||
	    (search->is_serial && job->bodies.innermost[at.node]) ||
	    (search->path && job->profile->labels.items[at.labels].path != search->path))
		return NULL;

	const uint32_t caller = culprits->callers[node],
		       call = search->by_caller && caller ? 0 : culprits->calls[node];
	const struct culprit key = { caller ? &job->view.functions.items[caller] : NULL,
				     .call = call ? &job->view.functions.items[call] : NULL };

	return table_entry(&sums->table, &key, offsetof(struct culprit, time));
}

static void add_time(const struct culprits *culprits, struct sums *sums, const struct culprit_search *search,
		     const struct column *column)
{
	for (uint32_t place = 0; column && place < column->amounts.count; place++) {
		const struct amount amount = column->amounts.items[place];
		struct culprit *sum = amount.count && (search->spendings &
						       SPENT(job_spending(culprits->job, column, place)))
					      ? sum_at(culprits, sums, search, place)
					      : NULL;

		if (sum) {
			sum->time += (double)amount.value;
			sum->calls += column->counter.method == METHOD_EXACT ? (double)amount.count : 0;
		}
	}
}

static void add_bytes(const struct culprits *culprits, struct sums *sums, const struct culprit_search *search,
		      const char *counter)
{
	const struct column *column = profile_find_column(culprits->job->profile, counter);

	for (uint32_t place = 0; column && place < column->amounts.count; place++) {
		struct culprit *sum =
			column->amounts.items[place].value ? sum_at(culprits, sums, search, place) : NULL;

		if (sum)
			sum->bytes += (double)column->amounts.items[place].value;
	}
}

static int compare_culprits(const void *left, const void *right, void *unused)
{
	const struct culprit *a = left, *b = right;

	(void)unused;
	return COMPARE(b->time, a->time) ?: string_compare(a->caller ? a->caller->name : NULL, b->caller ? b->caller->name : NULL)
		?: string_compare(a->call ? a->call->name : NULL, b->call ? b->call->name : NULL);
}

uint32_t culprits_find(const struct culprits *culprits, struct culprit_search search, struct culprit *found,
		       uint32_t most)
{
	const struct job *job = culprits->job;
	struct sums sums = { 0 };
	uint32_t count = 0;

	add_time(culprits, &sums, &search, job->samples);
	add_time(culprits, &sums, &search, job->mpi_time);
	add_time(culprits, &sums, &search, job->io_time);
	if (search.spendings & SPENT(SPENT_IN_MPI))
		add_bytes(culprits, &sums, &search, COUNTER_MPI_BYTES);
	if (search.spendings & SPENT(SPENT_IN_IO)) {
		add_bytes(culprits, &sums, &search, COUNTER_IO_READ);
		add_bytes(culprits, &sums, &search, COUNTER_IO_WRITTEN);
	}
	array_sort(&sums.table, compare_culprits, NULL);
	for (; count < most && count < sums.table.count && sums.table.items[count].time > 0; count++)
		found[count] = sums.table.items[count];
	table_free(&sums.table);
	return count;
}
