#include "analyse/model/runs.h"

#include <string.h>

/* The processes of one ipp command. */
struct launch {
	const char *id; /* the key */
	int64_t start_ns;
	int64_t rank; /* ABSENT unless all its processes have this one */
	uint32_t run;
};

bool process_was_cut_short(const struct process *process)
{
	return process->end ? strcmp(process->end, "exit") != 0 && strcmp(process->end, "exec") != 0
			    : process->snapshot != ABSENT;
}

double process_cpu_ns(const struct process *process)
{
	return (process->user_ns > 0 ? (double)process->user_ns : 0) +
	       (process->system_ns > 0 ? (double)process->system_ns : 0);
}

static int compare_starts(const void *left, const void *right, void *launches)
{
	const struct launch *a = (const struct launch *)launches + *(const uint32_t *)left;
	const struct launch *b = (const struct launch *)launches + *(const uint32_t *)right;

	return COMPARE(a->start_ns, b->start_ns) ?: string_compare(a->id, b->id);
}

/* Sets the run of each launch, and returns the number of runs. Nothing in their dumps ties the ranks of a job
 * together, so the n-th launch of each rank is taken to belong to the n-th job. */
static uint32_t number_launches(struct launch *launches, uint32_t count)
{
	struct rank_launches {
		int64_t rank;
		uint32_t count;
	};
	TABLE(struct rank_launches) seen = { 0 };
	ARRAY(uint32_t) jobs = { 0 }; /* the run of each */
	uint32_t *order = allocate(count, sizeof(*order)), runs = 0;

	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	sort(order, count, sizeof(*order), compare_starts, launches);
	for (uint32_t i = 0; i < count; i++) {
		struct launch *launch = &launches[order[i]];
		struct rank_launches none = { launch->rank, 0 };

		if (launch->rank == ABSENT) {
			launch->run = runs++;
			continue;
		}
		uint32_t job = table_entry(&seen, &none, sizeof(none.rank))->count++;
		while (jobs.count <= job)
			*array_push(&jobs) = runs++;
		launch->run = jobs.items[job];
	}
	table_free(&seen);
	array_free(&jobs);
	free(order);
	return runs;
}

static void add_to_run(struct run *run, const struct process *process)
{
	if (!run->first || (COMPARE(process->mpi_rank, run->first->mpi_rank)
				    ?: COMPARE(process->start_ns, run->first->start_ns)) < 0)
		run->first = process;
	if (process->mpi_rank != ABSENT)
		rank_set_add(&run->ranks, process->mpi_rank, process->mpi_rank);
}

static void find_among(struct runs *runs, const struct process *processes, uint32_t process_count)
{
	TABLE(struct launch) launches = { 0 };
	uint32_t *launch_of = allocate(process_count, sizeof(*launch_of));

	*runs = (struct runs){ .of_process = allocate(process_count, sizeof(uint32_t)) };
	for (uint32_t i = 0; i < process_count; i++) {
		struct launch own = { processes[i].run, processes[i].start_ns, processes[i].mpi_rank, 0 };

		launch_of[i] = table_intern(&launches, &own, sizeof(own.id));
		struct launch *launch = &launches.items[launch_of[i]];
		launch->start_ns = own.start_ns < launch->start_ns ? own.start_ns : launch->start_ns;
		launch->rank = own.rank == launch->rank ? own.rank : ABSENT;
	}
	uint32_t count = number_launches(launches.items, launches.count);
	array_extend(&runs->list, count);
	for (uint32_t i = 0; i < process_count; i++) {
		runs->of_process[i] = launches.items[launch_of[i]].run;
		add_to_run(&runs->list.items[runs->of_process[i]], &processes[i]);
	}
	runs->are_repeats = count > 1;
	for (uint32_t i = 1; i < count; i++)
		runs->are_repeats &= runs->list.items[i].first->command == runs->list.items[0].first->command;
	table_free(&launches);
	free(launch_of);
}

void runs_find(struct runs *runs, const struct profile *profile)
{
	find_among(runs, profile->processes.items, profile->processes.count);
}

uint32_t processes_count_runs(const struct process *processes, uint32_t count)
{
	struct runs runs;

	find_among(&runs, processes, count);
	uint32_t found = runs.list.count;
	runs_free(&runs);
	return found;
}

void runs_free(struct runs *runs)
{
	for (uint32_t i = 0; i < runs->list.count; i++)
		rank_set_free(&runs->list.items[i].ranks);
	array_free(&runs->list);
	free(runs->of_process);
}

bool *runs_mark_principals(const struct profile *profile)
{
	struct principal {
		int64_t run, rank;
		const struct process *process;
	};
	TABLE(struct principal) principals = { 0 };
	const struct process *processes = profile->processes.items;
	bool *marks = allocate(profile->processes.count, sizeof(*marks));
	struct runs runs;

	runs_find(&runs, profile);
	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct principal own = { runs.of_process[i], processes[i].mpi_rank, &processes[i] };
		struct principal *best = table_entry(&principals, &own, offsetof(struct principal, process));

		marks[i] = own.rank == ABSENT;
		if ((COMPARE(process_cpu_ns(own.process), process_cpu_ns(best->process))
			     ?: record_compare(own.process, best->process, process_fields)) > 0)
			*best = own;
	}
	for (uint32_t i = 0; i < principals.count; i++)
		marks[principals.items[i].process - processes] = true;
	table_free(&principals);
	runs_free(&runs);
	return marks;
}
