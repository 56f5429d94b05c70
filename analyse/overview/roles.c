#include "analyse/overview/roles.h"

#include "analyse/transform/clients.h"

#define LEAST_OPENMP_SHARE 0.2 /* of the time that a process's threads run */

/* Threads are numbered as they start, so an opener comes before its workers. */
static void find_openers(struct job *job)
{
	struct process_sum {
		int64_t process;
		double running, in_openmp;
		const struct lane *opener;
	};
	TABLE(struct process_sum) sums = { 0 };

	for (int pass = 0; pass < 2; pass++) {
		for (struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++) {
			const struct process_sum key = { .process = lane->process };
			struct process_sum *sum = table_entry(&sums, &key, sizeof(key.process));

			if (pass) {
				lane->is_openmp &= sum->in_openmp >= LEAST_OPENMP_SHARE * sum->running;
				lane->is_opener = lane->is_openmp && lane == sum->opener;
				continue;
			}
			sum->running += lane->running;
			sum->in_openmp += lane->is_openmp ? lane->running : 0;
			if (lane->is_openmp && lane->thread != ABSENT &&
			    (!sum->opener || lane->thread < sum->opener->thread))
				sum->opener = lane;
		}
	}
	table_free(&sums);
}

/* Returns, for free(), the outermost of the program's functions in each of the view's stacks, or 0. Marks
 * those that any other of its functions calls. */
static uint32_t *find_starts(const struct view *view, bool *is_called)
{
	const struct node *nodes = view->tree.nodes.items;
	uint32_t *starts = allocate(view->tree.nodes.count, sizeof(*starts));

	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const uint32_t above = starts[nodes[node].parent], function = nodes[node].key;

		starts[node] = above ?: clients_include(&view->functions.items[function]) ? function : 0;
		is_called[function] |= above && above != function;
	}
	return starts;
}

/* A lane's start is that of its stack with the most samples. */
static void find_loners(struct job *job)
{
	struct kin {
		int64_t process, start;
		int64_t lanes;
	};
	struct heaviest {
		int64_t value;
		uint32_t start;
	};
	TABLE(struct kin) kins = { 0 };
	bool *is_called = allocate(job->view.functions.count, sizeof(*is_called));
	uint32_t *starts = find_starts(&job->view, is_called);
	struct heaviest *heaviest = allocate(job->lanes.count, sizeof(*heaviest));

	for (uint32_t place = 0; place < job->samples->amounts.count; place++) {
		const struct lane *lane = job_lane(job, place);
		const uint32_t node = job->view.mapped_nodes.items[job->profile->places.items[place].node];
		const int64_t value = job->samples->amounts.items[place].value;

		if (lane && node != NO_INDEX && value > heaviest[lane - job->lanes.items].value)
			heaviest[lane - job->lanes.items] = (struct heaviest){ value, starts[node] };
	}
	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t i = 0; i < job->lanes.count; i++) {
			struct lane *lane = &job->lanes.items[i];
			const struct kin key = { lane->process, heaviest[i].start, 0 };
			struct kin *kin = table_entry(&kins, &key, offsetof(struct kin, lanes));

			kin->lanes += !pass;
			lane->is_loner =
				lane->thread > 1 && key.start && kin->lanes == 1 && !is_called[key.start];
		}
	}
	table_free(&kins);
	free(heaviest);
	free(starts);
	free(is_called);
}

void roles_find(struct job *job)
{
	find_openers(job);
	if (job->samples)
		find_loners(job);
}
