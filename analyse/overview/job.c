#include "analyse/overview/job.h"

#include <math.h>
#include <string.h>

#include "analyse/model/runs.h"
#include "analyse/overview/roles.h"

/* A thread is left out if it runs for less than the first share of its own time, and for less than the second
 * of what the busiest thread of its rank does. The second keeps threads that all queue for one lock. A loner,
 * such as a thread that writes a log, has to pass the second. */
#define LEAST_OF_OWN_TIME 0.05
#define LEAST_OF_BUSIEST 0.2

#define LEAST_SAMPLED_SHARE 0.7 /* of the CPU time, unless recording was paused */

const char *const job_counters[] = { "WALL_TICKS",       "PERF_TICKS",           COUNTER_MPI_TIME,
				     COUNTER_MPI_BYTES,  COUNTER_IO_TIME,        COUNTER_IO_READ,
				     COUNTER_IO_WRITTEN, COUNTER_OPENMP_ENTRIES, NULL };

double job_life(const struct job *job, int64_t process, struct bin_range bins)
{
	const struct profile *profile = job->profile;
	const double duration = fmax((double)profile->processes.items[process].duration_ns, 0);

	if (!profile->axis.bins)
		return duration;

	const double start = (double)profile->start_offsets.items[process];

	return fmax(fmin(start + duration, (double)time_axis_edge_ns(&profile->axis, bins.end)) -
			    fmax(start, (double)time_axis_edge_ns(&profile->axis, bins.first)),
		    0);
}

double job_start(const struct job *job, int64_t process)
{
	const struct profile *profile = job->profile;

	return profile->axis.bins ? fmax((double)profile->start_offsets.items[process],
					 (double)time_axis_edge_ns(&profile->axis, profile->bins.first))
				  : 0;
}

static bool is_left_out(const struct job *job, int64_t process)
{
	return process != ABSENT && job->has_ranks && job_rank(job, process) == ABSENT;
}

/* It lasts from the first start to the last end, without a launcher's own time. */
static double find_duration(const struct job *job)
{
	const struct profile *profile = job->profile;
	double start = INFINITY, end = 0;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const double life = job_life(job, i, profile->bins);
		const double own = job_start(job, i);

		if (life > 0 && !is_left_out(job, i)) {
			start = fmin(start, own);
			end = fmax(end, own + life);
		}
	}
	return fmax(end - start, 0);
}

static uint32_t find_lane(struct job *job, int64_t process, int64_t thread, const char *name)
{
	const struct lane lane = { process, thread, .name = thread == ABSENT ? name : NULL };

	return table_intern(&job->lanes, &lane, offsetof(struct lane, spent));
}

/* A process has its first thread even if no mode has seen it. */
static void find_lanes(struct job *job)
{
	const struct profile *profile = job->profile;

	job->lanes_of_labels = allocate(profile->labels.count, sizeof(*job->lanes_of_labels));
	for (uint32_t i = 0; i < profile->labels.count; i++) {
		const struct labels *labels = &profile->labels.items[i];

		job->lanes_of_labels[i] =
			is_left_out(job, labels->process)
				? NO_INDEX
				: find_lane(job, labels->process, labels->thread, labels->thread_name);
	}
	for (uint32_t i = 0; i < profile->processes.count; i++)
		if (!is_left_out(job, i) && profile->processes.items[i].duration_ns != ABSENT)
			find_lane(job,
				  rank_set_has(&profile->summed_ranks, job_rank(job, i)) ? ABSENT
											 : (int64_t)i,
				  1, NULL);
}

struct lane *job_lane(const struct job *job, uint32_t place)
{
	const uint32_t lane = job->lanes_of_labels[job->profile->places.items[place].labels];

	return lane == NO_INDEX ? NULL : &job->lanes.items[lane];
}

enum spending job_spending(const struct job *job, const struct column *column, uint32_t place)
{
	const struct place at = job->profile->places.items[place];
	const enum spending spending =
		spending_in_state(job->spendings[at.node], job->profile->labels.items[at.labels].state);

	if (spending == SPENT_BY_HELPER || column == job->mpi_time)
		return spending_is_mpi(spending) || spending == SPENT_BY_HELPER ? spending : SPENT_IN_MPI;
	if (column == job->io_time)
		return spending_is_mpi(spending) ? SPENT_UNSEEN : SPENT_IN_IO;
	return (job->mpi_time && spending_is_mpi(spending)) || (job->io_time && spending == SPENT_IN_IO)
		       ? SPENT_UNSEEN
		       : spending;
}

static void add_column(struct job *job, const struct column *column)
{
	const struct profile *profile = job->profile;

	for (uint32_t place = 0; column && place < column->amounts.count; place++) {
		struct lane *lane = job_lane(job, place);
		const double value = (double)column->amounts.items[place].value;

		if (!lane || value <= 0)
			continue;
		if (column == job->entries) {
			lane->is_openmp = true;
			continue;
		}

		const enum spending spending = job_spending(job, column, place);
		const char *state = profile->labels.items[profile->places.items[place].labels].state;

		lane->spent[spending] += value;
		lane->is_openmp |= spending_is_openmp_wait(spending) ||
				   job->bodies.innermost[profile->places.items[place].node];
		if (spending != SPENT_BY_HELPER && (column == job->samples || !job->samples)) {
			lane->span += value;
			lane->running += string_compare(state, "waiting") ? value : 0;
		}
	}
}

static void find_bins(struct job *job)
{
	if (job_is_timed(job, job->samples))
		job->sample_times = job_times(job, job->samples);
	for (const struct timed_amount *part = job->sample_times.items; part < array_end(&job->sample_times);
	     part++) {
		struct lane *lane = job_lane(job, part->place);

		if (lane && (!lane->bins.end || part->bin < lane->bins.first))
			lane->bins.first = part->bin;
		if (lane && part->bin >= lane->bins.end)
			lane->bins.end = part->bin + 1;
	}
}

/* Sets `threads`, and returns the lives of the processes that have the lane's thread. */
static double find_lives(const struct job *job, struct lane *lane, struct bin_range bins)
{
	const struct profile *profile = job->profile;
	double lives = 0;

	lane->threads = lane->process != ABSENT;
	if (lane->process != ABSENT)
		return job_life(job, lane->process, bins);
	for (uint32_t i = 0; i < profile->processes.count; i++) {
		if (job->is_principal[i] && rank_set_has(&profile->summed_ranks, job_rank(job, i)) &&
		    profile->processes.items[i].threads >= lane->thread) {
			lives += job_life(job, i, bins);
			lane->threads++;
		}
	}
	lane->threads = fmax(lane->threads, 1);
	return lives;
}

/* OpenMP's workers stand for cores that the job has all the time. Of other threads, the samples of CPU time
 * say only when they were first and last seen. A summed lane may also have the waiting of the ranks' scripts.
 */
static void find_span(const struct job *job, struct lane *lane)
{
	const bool is_lifelong = lane->thread == 1 || lane->is_openmp;
	const double lives = find_lives(job, lane, is_lifelong ? job->profile->bins : lane->bins);

	if (lane->thread == ABSENT || lives <= 0)
		return;
	if (is_lifelong && lane->process == ABSENT)
		lane->span = lives;
	else if (is_lifelong || (!job->sees_waiting && lane->bins.end))
		lane->span = fmax(lane->span, lives);
	if (!job->samples && lane->thread == 1 && lane->process != ABSENT)
		lane->running =
			fmax(lane->running, process_cpu_ns(&job->profile->processes.items[lane->process]));
}

/* Makes the parts add up to the span. Samples and exact times may overlap by a little. */
static void close_account(const struct job *job, struct lane *lane)
{
	const enum spending rest = job->sees_waiting ? SPENT_WAITING : SPENT_UNSEEN;
	const double sampled_waiting = lane->spent[SPENT_WAITING];
	double known = 0;

	lane->spent[SPENT_UNSEEN] = lane->spent[SPENT_BY_HELPER] = lane->spent[rest] = 0;
	for (unsigned spending = 0; spending < SPENDINGS; spending++)
		known += lane->spent[spending];
	if (!lane->is_counted)
		lane->span = known;
	for (unsigned spending = 0; known > lane->span && spending < SPENDINGS; spending++)
		lane->spent[spending] *= lane->span / known;
	lane->spent[rest] = fmax(lane->span - known, 0);
	if (job->sees_waiting && lane_is_worker(lane) && lane->spent[rest] > sampled_waiting) {
		lane->spent[SPENT_IDLE] += lane->spent[rest] - sampled_waiting; /* before it was started */
		lane->spent[rest] = sampled_waiting;
	}
}

static void choose_lanes(struct job *job)
{
	struct busiest {
		int64_t rank;
		double running;
		const struct lane *lane;
	};
	TABLE(struct busiest) ranks = { 0 };
	struct lane *const end = array_end(&job->lanes);

	for (int pass = 0; pass < 2; pass++) {
		for (struct lane *lane = job->lanes.items; lane < end; lane++) {
			const struct busiest key = { .rank = job_rank(job, lane->process) };
			struct busiest *busiest = table_entry(&ranks, &key, sizeof(key.rank));
			const double running = lane->running / lane->threads;

			if (pass)
				lane->is_counted = lane->span > 0 && lane->spent[SPENT_BY_HELPER] <= 0 &&
						   (lane == busiest->lane || lane->is_openmp ||
						    (lane->thread != ABSENT && !lane->is_loner &&
						     lane->running >= LEAST_OF_OWN_TIME * lane->span) ||
						    running > LEAST_OF_BUSIEST * busiest->running);
			else if (lane->span > 0 && lane->spent[SPENT_BY_HELPER] <= 0 &&
				 (!busiest->lane || running > busiest->running ||
				  (running == busiest->running && lane->thread == 1 &&
				   lane->span > busiest->lane->span / 2)))
				*busiest = (struct busiest){ key.rank, running, lane };
		}
	}
	table_free(&ranks);
}

static bool was_paused(const struct job *job)
{
	double used = 0, seen = 0;

	for (uint32_t i = 0; i < job->profile->processes.count; i++)
		used += is_left_out(job, i) ? 0 : process_cpu_ns(&job->profile->processes.items[i]);
	for (uint32_t i = 0; i < job->lanes.count; i++)
		seen += job->lanes.items[i].running + job->lanes.items[i].spent[SPENT_BY_HELPER];
	return job->samples && !profile_is_ranged(job->profile) &&
	       seen + 10 * (double)job->samples->counter.period * job->profile->processes.count <
		       LEAST_SAMPLED_SHARE * used;
}

static void account(struct job *job)
{
	double longest = 0;

	find_lanes(job);
	add_column(job, job->samples);
	add_column(job, job->mpi_time);
	add_column(job, job->io_time);
	add_column(job, job->entries);
	find_bins(job);
	roles_find(job);
	job->was_paused = was_paused(job);
	for (uint32_t i = 0; i < job->lanes.count; i++)
		find_span(job, &job->lanes.items[i]);
	choose_lanes(job);
	for (struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++) {
		if (!lane->is_counted)
			for (unsigned spending = SPENT_IN_IO; spending < SPENDINGS; spending++)
				lane->spent[spending] = 0;
		close_account(job, lane);
		longest = fmax(longest, lane->span / lane->threads);
	}
	job->duration = find_duration(job);
	if (job->duration <= 0)
		job->duration = longest;
	for (uint32_t i = 0; job->duration > 0 && i < job->lanes.count; i++)
		job->threads += job->lanes.items[i].is_counted ? job->lanes.items[i].span / job->duration : 0;
}

static const struct column *find_time(const struct profile *profile, const char *name)
{
	const struct column *column = profile_find_column(profile, name);

	return column && column->counter.unit == UNIT_NANOSECONDS && column->total.count ? column : NULL;
}

bool job_can_be_of(const struct counter *counter)
{
	return !strcmp(counter->name, "WALL_TICKS") || !strcmp(counter->name, "PERF_TICKS") ||
	       !strcmp(counter->name, COUNTER_MPI_TIME);
}

int job_open(struct job *job, const struct view_spec *spec, const struct rank_rows *rows, struct error *err)
{
	const struct profile *profile = spec->run;
	const struct column *wall = find_time(profile, "WALL_TICKS");

	*job = (struct job){ .spell = amount_text,
			     .spec = { profile, .counter = spec->counter, .style = spec->style },
			     .profile = profile,
			     .rows = rows,
			     .samples = wall ?: find_time(profile, "PERF_TICKS"),
			     .mpi_time = find_time(profile, COUNTER_MPI_TIME),
			     .io_time = find_time(profile, COUNTER_IO_TIME),
			     .entries = profile_find_column(profile, COUNTER_OPENMP_ENTRIES),
			     .sees_waiting = wall,
			     .runs = processes_count_runs(profile->processes.items, profile->processes.count)
					     ?: 1 };
	if (profile->lacks_stacks)
		return profile_refuse_summed(profile, err);
	if (job->samples)
		job->spec.counter = job->samples->counter.name;

	struct view_spec named = job->spec;

	named.options = (struct view_options){ .no_filter = true, .maps_nodes = true };
	if (view_from_spec(&named, &job->view, err) < 0)
		return -1;

	struct rank_set ranks = profile_ranks(profile);

	job->rank_count = (uint32_t)rank_set_size(&ranks);
	job->has_ranks = job->rank_count;
	rank_set_free(&ranks);
	job->is_principal = runs_mark_principals(profile);
	job->spendings = spending_of_nodes(profile);
	bodies_find(&job->bodies, profile);
	account(job);
	return 0;
}

void job_close(struct job *job)
{
	view_free(&job->view);
	array_free(&job->sample_times);
	bodies_free(&job->bodies);
	table_free(&job->lanes);
	free(job->lanes_of_labels);
	free(job->spendings);
	free(job->is_principal);
}

double job_mean(const struct job *job, enum spending spending)
{
	double sum = 0;

	for (uint32_t i = 0; i < job->lanes.count; i++)
		sum += job->lanes.items[i].is_counted ? job->lanes.items[i].spent[spending] : 0;
	return job->threads > 0 ? sum / job->threads : 0;
}
