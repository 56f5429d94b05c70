/* check_runs.c - checks that a profile holds one run, with each of its ranks once. */
#include "analyse/load/steps.h"
#include "analyse/model/runs.h"

#include <inttypes.h>

/* The warnings in this file are local, since the next merge may bring the rest of the job. */

static const char *input_of(const struct profile *profile, uint32_t process)
{
	for (uint32_t i = 0; i < profile->first_dumps.count; i++)
		if (profile->first_dumps.items[i].process == process)
			return profile->first_dumps.items[i].input;
	return NULL;
}

static const char *name_examples(const char *first, const char *second, struct strings *strings)
{
	return first && second && first != second
		       ? strings_format(strings, ", such as %s and %s", first, second)
		       : "";
}

/* Warns of ranks that are there from more than one run. A rank's child processes share its run id, so a
 * second id means another job, or another start of this one. */
static void warn_of_repeats(struct profile *profile)
{
	struct rank_run {
		int64_t rank;
		const char *run;
		uint32_t process;
	};
	TABLE(struct rank_run) first_runs = { 0 };
	struct rank_set repeated = { 0 };
	const char *first = NULL, *second = NULL;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		struct rank_run entry = { profile->processes.items[i].mpi_rank,
					  profile->processes.items[i].run, i };
		uint32_t index = table_intern(&first_runs, &entry, sizeof(entry.rank));

		if (entry.rank == ABSENT || first_runs.items[index].run == entry.run)
			continue;
		if (!repeated.ranges.count) {
			first = input_of(profile, first_runs.items[index].process);
			second = input_of(profile, i);
		}
		rank_set_add(&repeated, entry.rank, entry.rank);
	}
	if (repeated.ranges.count)
		profile_warn_locally(
			profile, "The inputs hold more than one run of %s; the runs are added together%s.",
			rank_set_phrase(&repeated, profile->strings),
			name_examples(first, second, profile->strings));
	rank_set_free(&repeated);
	table_free(&first_runs);
}

static bool has_unfinished(const struct profile *profile)
{
	for (uint32_t i = 0; i < profile->processes.count; i++)
		if (process_was_cut_short(&profile->processes.items[i]))
			return true;
	return false;
}

/* Warns of several runs of one program, outside MPI. */
static void warn_of_several_runs(struct profile *profile)
{
	struct program_runs {
		const char *program;
		const struct process *first, *last;
		uint32_t count;
	} most = { 0 };
	TABLE(struct program_runs) programs = { 0 };
	struct runs runs;

	runs_find(&runs, profile);
	for (uint32_t i = 0; i < runs.list.count; i++) {
		const struct process *first = runs.list.items[i].first;
		struct program_runs fresh = { first->program, first, first, 0 };
		struct program_runs *program = table_entry(&programs, &fresh, sizeof(fresh.program));

		program->last = first;
		if (first->program && first->mpi_rank == ABSENT && ++program->count > most.count)
			most = *program;
	}
	if (most.count > 1) {
		const char *first = input_of(profile, (uint32_t)(most.first - profile->processes.items));
		const char *last = input_of(profile, (uint32_t)(most.last - profile->processes.items));

		profile_warn_locally(profile, "The inputs hold %u runs of %s; the runs are added together%s.",
				     most.count, most.program, name_examples(first, last, profile->strings));
	}
	table_free(&programs);
	runs_free(&runs);
}

/* Warns of ranks that ended before another one started. All ranks of one job are alive at some moment, give
 * or take the difference between their hosts' clocks. */
static void warn_of_early_ends(struct profile *profile)
{
	struct lifetime {
		int64_t rank, start_ns, end_ns;
	};
	TABLE(struct lifetime) lives = { 0 };
	const struct lifetime *latest = NULL;
	struct rank_set early = { 0 };

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process *process = &profile->processes.items[i];
		struct lifetime life = { process->mpi_rank, process->start_ns, 0 };

		if (life.rank == ABSENT || life.start_ns == ABSENT || process->duration_ns == ABSENT ||
		    __builtin_add_overflow(life.start_ns, process->duration_ns, &life.end_ns))
			continue;
		struct lifetime *known = table_entry(&lives, &life, sizeof(life.rank));
		known->start_ns = life.start_ns < known->start_ns ? life.start_ns : known->start_ns;
		known->end_ns = life.end_ns > known->end_ns ? life.end_ns : known->end_ns;
	}
	for (uint32_t i = 0; i < lives.count; i++)
		if (!latest || lives.items[i].start_ns > latest->start_ns)
			latest = &lives.items[i];
	for (uint32_t i = 0; i < lives.count; i++)
		if (latest->start_ns - lives.items[i].end_ns > CLOCK_SKEW_NS)
			rank_set_add(&early, lives.items[i].rank, lives.items[i].rank);
	if (early.ranges.count)
		profile_warn_locally(
			profile,
			"Rank %" PRId64
			" started after the last dump of %s, which may be left from an earlier job.",
			latest->rank, rank_set_phrase(&early, profile->strings));
	rank_set_free(&early);
	table_free(&lives);
}

/* Warns of ranks that left only a snapshot, as a killed rank does. Reports would show them as ranks with
 * little to do. */
static void warn_of_snapshots(struct profile *profile)
{
	struct rank_set unfinished = { 0 };

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process *process = &profile->processes.items[i];

		if (process->mpi_rank != ABSENT && process->snapshot != ABSENT)
			rank_set_add(&unfinished, process->mpi_rank, process->mpi_rank);
	}
	if (unfinished.ranges.count)
		profile_warn_locally(
			profile,
			"Of %s there is a snapshot but no last dump, so what came after it is missing.",
			rank_set_phrase(&unfinished, profile->strings));
	rank_set_free(&unfinished);
}

/* Returns the size of the largest job, or 0 if none is known, and warns if the sizes differ. */
static int64_t job_size(struct profile *profile)
{
	int64_t least = RANK_MAX, most = 0;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		int64_t size = profile->processes.items[i].mpi_size;

		least = size > 0 && size < least ? size : least;
		most = size > most ? size : most;
	}
	if (least < most)
		profile_warn_locally(profile,
				     "The inputs come from jobs of different sizes, from %" PRId64
				     " to %" PRId64 " ranks.",
				     least, most);
	return most;
}

static void warn_of_gaps(struct profile *profile, const struct rank_set *present,
			 const struct rank_set *wanted)
{
	struct rank_set job = { 0 }, missing = { 0 };
	int64_t size = job_size(profile);
	int64_t highest = (int64_t)present->ranges.items[present->ranges.count - 1].last;

	rank_set_add(&job, 0, size > highest ? size - 1 : highest);
	rank_set_add_part(&missing, wanted ?: &job, present, false);
	if (missing.ranges.count)
		profile_warn_locally(
			profile, "There is no dump of %s%s.", rank_set_phrase(&missing, profile->strings),
			size ? strings_format(profile->strings, "; the job had %" PRId64 " ranks", size)
			     : "");
	rank_set_free(&job);
	rank_set_free(&missing);
}

int check_runs(struct profile *profile, const struct input_options *options, const char *inputs,
	       bool is_expanded, struct error *err)
{
	const struct rank_set *wanted = options->read.ranks;
	struct rank_set present = profile_ranks(profile);
	int rc = 0;

	/* A folder easily takes in more than was meant, and so does a wildcard after a job was killed and run
	 * again. */
	if (!options->as_igprof && !options->is_compared && (is_expanded || has_unfinished(profile)))
		warn_of_several_runs(profile);
	if (present.ranges.count) {
		if (!options->is_partial)
			warn_of_gaps(profile, &present, wanted);
		warn_of_repeats(profile);
		warn_of_early_ends(profile);
		warn_of_snapshots(profile);
	} else if (wanted) {
		rc = error_set(err, "%s: no dump of MPI %s", inputs,
			       rank_set_phrase(wanted, profile->strings));
	}
	rank_set_free(&present);
	return rc;
}
