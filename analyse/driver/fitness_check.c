/* fitness_check.c - --fail-above: refuses a verdict on sides whose totals are not of the same work. */
#include "analyse/driver/comparison.h"
#include "analyse/model/checkpoint_age.h"

#include <inttypes.h>
#include <string.h>

#define REFUSAL "--fail-above gives no verdict: "

/* What is known of the processes of one rank, or of a run without ranks. */
struct family {
	const char *run;
	int64_t rank;
	/* The members above are the key. */
	const struct process *first;
	double cpu_ns;
	bool has_end; /* some process ended by other means than exec */
};

struct families {
	TABLE(struct family) table;
};

static enum side other_side(enum side side)
{
	return side == SIDE_RUN ? SIDE_BASELINE : SIDE_RUN;
}

static struct family *family_of(struct families *families, const struct process *process)
{
	struct family fresh = { process->run, process->mpi_rank, .first = process };

	return table_entry(&families->table, &fresh, offsetof(struct family, first));
}

static struct families find_families(const struct profile *profile)
{
	struct families families = { 0 };

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process *process = &profile->processes.items[i];
		struct family *family = family_of(&families, process);

		if (process->start_ns < family->first->start_ns)
			family->first = process;
		family->cpu_ns += process_cpu_ns(process);
		family->has_end |= string_compare(process->end, "exec") != 0;
	}
	return families;
}

static const char *describe(const struct process *process, struct strings *strings)
{
	const char *program = process->program ?: "the program";

	return process->mpi_rank != ABSENT
		       ? strings_format(strings, "%s (rank %" PRId64 ")", program, process->mpi_rank)
		       : strings_format(strings, "%s (pid %" PRId64 ")", program, process->pid);
}

/* Whether the sides are two moments or two processes of one run, which the user has picked on purpose. */
static bool is_within_one_run(const struct comparison *comparison)
{
	const struct runs *before = &comparison->sides[SIDE_BASELINE].runs,
			  *now = &comparison->sides[SIDE_RUN].runs;

	return before->list.count == 1 && now->list.count == 1 && now->list.items[0].first->run &&
	       before->list.items[0].first->run == now->list.items[0].first->run;
}

static bool is_snapshot(const struct process *process)
{
	return !process->end || !strcmp(process->end, "snapshot");
}

static bool has_like_ending(const struct profile *profile, const struct process *process)
{
	for (uint32_t i = 0; i < profile->processes.count; i++)
		if (profile->processes.items[i].program == process->program &&
		    profile->processes.items[i].end == process->end &&
		    profile->processes.items[i].exit_status == process->exit_status)
			return true;
	return false;
}

/* Whether the process is a helper that was stopped once the work was done, as the head of a pipeline or the
 * workers of a pool are. */
static bool is_stopped_helper(const struct process *process, const struct family *family,
			      const struct profile *other)
{
	static const char *const stops[] = { "SIGTERM", "SIGHUP", "SIGINT", "snapshot", NULL };

	if (process->pid == family->first->pid || process_cpu_ns(process) > family->cpu_ns / 2 ||
	    !process->end)
		return false;
	return !strcmp(process->end, "SIGPIPE") ||
	       (string_starts_any(process->end, stops) && has_like_ending(other, process));
}

/* Whether a program has at least a tenth of the profile's CPU time. */
static bool does_work_in(const struct profile *profile, const char *program)
{
	double own_ns = 0, all_ns = 0;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		all_ns += process_cpu_ns(&profile->processes.items[i]);
		own_ns += profile->processes.items[i].program == program
				  ? process_cpu_ns(&profile->processes.items[i])
				  : 0;
	}
	return own_ns > 0 && 10 * own_ns >= all_ns;
}

/* Small children often exit with a status other than 0, as grep does, and some programs always do. One that
 * has failed at its start is small only on this side. */
static bool has_failed(const struct process *process, const struct family *family,
		       const struct profile *other)
{
	return process->exit_status > 0 &&
	       (process->pid == family->first->pid || process_cpu_ns(process) > family->cpu_ns / 2 ||
		does_work_in(other, process->program)) &&
	       !has_like_ending(other, process);
}

static int refuse_ending(const struct process *process, enum side side, struct strings *strings,
			 struct error *err)
{
	error_set(err, REFUSAL "in %s, %s ", comparison_side_name(side), describe(process, strings));
	if (process_is_checkpoint(process))
		error_append(err, "%s",
			     "did not end: it left only a checkpoint, as when it is killed or still runs");
	else if (is_snapshot(process))
		error_append(err, "%s", "left only a snapshot, as when it is killed or still runs");
	else if (process->exit_status > 0)
		error_append(err, "exited with status %" PRId64, process->exit_status);
	else
		error_append(err, "was ended by %s", process->end);
	return error_append(err, "%s",
			    ", so work may be missing. If that is intended, add --allow-unfinished");
}

static int check_endings(const struct comparison *comparison, enum side side, struct error *err)
{
	const struct profile *profile = comparison->sides[side].profile;
	struct families families = find_families(profile);
	const struct profile *other = comparison->sides[other_side(side)].profile;
	bool is_one_run = is_within_one_run(comparison);
	const struct process *culprit = NULL;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process *process = &profile->processes.items[i];
		const struct family *family = family_of(&families, process);

		if (!has_failed(process, family, other) &&
		    (!process_was_cut_short(process) || (is_one_run && is_snapshot(process)) ||
		     is_stopped_helper(process, family, other)))
			continue;
		/* When a rank crashes, the launcher stops the others. The crash is the cause to name. */
		if (!culprit || is_snapshot(culprit) || !strcmp(culprit->end, "SIGTERM"))
			culprit = culprit && is_snapshot(process) ? culprit : process;
	}
	table_free(&families.table);
	return culprit ? refuse_ending(culprit, side, profile->strings, err) : 0;
}

/* A run must end somewhere. If each dump is of a program that called exec, the last program left none. */
static int check_execs(const struct profile *profile, enum side side, struct error *err)
{
	struct families families = find_families(profile);
	int rc = 0;

	for (uint32_t i = 0; rc == 0 && i < families.table.count; i++)
		if (!families.table.items[i].has_end)
			rc = error_set(err,
				       REFUSAL
				       "%s is only a wrapper: %s called exec, and there is no dump of the "
				       "program that followed",
				       comparison_side_name(side),
				       describe(families.table.items[i].first, profile->strings));
	table_free(&families.table);
	return rc;
}

/* Counts the processes whose last dump was written before an exec, and sets one of them. The program that
 * followed was killed, or could not be profiled. */
static uint32_t count_vanished(const struct profile *profile, const struct process **example)
{
	struct chain {
		const char *run, *host;
		int64_t pid;
		const struct process *last; /* the members before it are the key */
	};
	TABLE(struct chain) chains = { 0 };
	uint32_t count = 0;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process *process = &profile->processes.items[i];
		struct chain fresh = { process->run, process->host, process->pid, process };
		struct chain *chain = table_entry(&chains, &fresh, offsetof(struct chain, last));

		if (process->start_ns > chain->last->start_ns)
			chain->last = process;
	}
	for (uint32_t i = 0; i < chains.count; i++) {
		if (string_compare(chains.items[i].last->end, "exec") != 0)
			continue;
		*example = chains.items[i].last;
		count++;
	}
	table_free(&chains);
	return count;
}

/* A static program leaves no dump on either side. */
static int check_vanished(const struct comparison *comparison, enum side side, struct error *err)
{
	const struct process *example = NULL, *others = NULL;
	const struct profile *profile = comparison->sides[side].profile;

	if (comparison->request->allows_unfinished || !count_vanished(profile, &example) ||
	    count_vanished(comparison->sides[other_side(side)].profile, &others))
		return 0;
	return error_set(err,
			 REFUSAL
			 "in %s, %s called exec, and the program that followed left no dump, as when it "
			 "is killed. If that is intended, add --allow-unfinished",
			 comparison_side_name(side), describe(example, profile->strings));
}

static bool has_program(const struct profile *profile, const char *program)
{
	for (uint32_t i = 0; i < profile->processes.count; i++)
		if (profile->processes.items[i].program == program)
			return true;
	return false;
}

/* Returns the CPU time of a side's processes for one repeat, and sets the one that has most of it. */
static double cpu_per_repeat(const struct comparison *comparison, enum side side,
			     const struct process **busiest)
{
	const struct profile *profile = comparison->sides[side].profile;
	double sum = 0;

	*busiest = NULL;
	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process *process = &profile->processes.items[i];

		sum += process_cpu_ns(process);
		if (process->user_ns != ABSENT &&
		    (!*busiest || process_cpu_ns(process) > process_cpu_ns(*busiest)))
			*busiest = process;
	}
	return sum / comparison_repeats(comparison, side);
}

/* Recognises a wrapper whose child's dump is not at hand: the side hardly ran, and lacks the program that
 * does the work of the other side. */
static int check_idleness(const struct comparison *comparison, enum side side, struct error *err)
{
	enum { IDLE_PART = 10 };
	const struct profile *profile = comparison->sides[side].profile;
	const struct process *own, *worker;
	double cpu_ns = cpu_per_repeat(comparison, side, &own);
	double other_cpu_ns = cpu_per_repeat(comparison, other_side(side), &worker);

	if (!own || !worker || IDLE_PART * cpu_ns >= other_cpu_ns ||
	    IDLE_PART * process_cpu_ns(own) >= (double)own->duration_ns || !worker->program ||
	    has_program(profile, worker->program))
		return 0;
	return error_set(err,
			 REFUSAL
			 "%s seems to be only a wrapper: %s mostly waited, and there is no dump of %s, "
			 "which does the work of %s",
			 comparison_side_name(side), describe(own, profile->strings), worker->program,
			 comparison_side_name(other_side(side)));
}

static int check_wrapper(const struct comparison *comparison, enum side side, const struct counter *counter,
			 struct error *err)
{
	const struct neighbours *neighbours = comparison->sides[side].neighbours;
	const char *worker = neighbours->busier ?: counter->unit == UNIT_BYTES ? neighbours->larger : NULL;

	if (is_within_one_run(comparison))
		return 0;
	if (worker)
		return error_set(err,
				 REFUSAL
				 "%s is only a wrapper: most of its work is in other dumps, such as %s. "
				 "Name those too, or their folder",
				 comparison_side_name(side), worker);
	return check_execs(comparison->sides[side].profile, side, err)
		       ?: check_idleness(comparison, side, err) ?: check_vanished(comparison, side, err);
}

/* A function may be in the stacks of another counter alone. An exact counter is then truly 0 there, but
 * a lack of samples means that the code did not run. */
static int check_filters(const struct comparison *comparison, const struct view_spec *spec, struct error *err)
{
	const struct column *now = profile_find_column(spec->run, spec->counter);
	const struct column *before = profile_find_column(spec->baseline, spec->counter);
	bool is_one_sided = now->counter.method == METHOD_SAMPLED && now->counter.unit == UNIT_NANOSECONDS &&
			    !now->total.value != !before->total.value;
	unsigned matched = comparison->sides[SIDE_RUN].matched;
	unsigned one_sided = matched ^ comparison->sides[SIDE_BASELINE].matched;

	for (int pass = 0; pass < 2; pass++)
		for (enum filter filter = 0; filter < FILTERS; filter++) {
			const char *pattern = comparison->request->selection.patterns[filter];

			if (!pattern || filter == FILTER_HIDE || filter == FILTER_IGNORE ||
			    !(pass ? is_one_sided : (one_sided >> filter & 1)))
				continue;
			bool is_in_run = pass ? now->total.value != 0 : (matched >> filter & 1);
			return error_set(err, "--fail-above has nothing to compare: --%s '%s' %s only in %s",
					 filter_names[filter], pattern, pass ? "leaves samples" : "matches",
					 comparison_side_name(is_in_run ? SIDE_RUN : SIDE_BASELINE));
		}
	return 0;
}

static int check_side(const struct comparison *comparison, enum side side, const struct view_spec *spec,
		      struct error *err)
{
	const struct profile *profile = comparison->sides[side].profile;
	const struct column *column = profile_find_column(profile, spec->counter);
	bool allows_unfinished = comparison->request->allows_unfinished;

	if (profile->is_salvaged && !allows_unfinished)
		return error_set(err, REFUSAL "only part of %s was salvaged", comparison_side_name(side));
	if (comparison_repeats(comparison, side) > 1 && column->dumps < profile->dumps)
		return error_set(err, REFUSAL "%s is in only %u of the %u dumps of %s", column->counter.name,
				 column->dumps, profile->dumps, comparison_side_name(side));
	if (!allows_unfinished && check_endings(comparison, side, err) < 0)
		return -1;
	return check_wrapper(comparison, side, &column->counter, err);
}

int fitness_check(const struct comparison *comparison, const struct view_spec *spec, struct error *err)
{
	const char *later = comparison->sides[SIDE_RUN].neighbours->later;
	const char *mismatch = comparison_mismatch(comparison);

	if (later)
		return error_set(err,
				 REFUSAL
				 "the inputs are left from an earlier run. A later one with the same -o has "
				 "written %s but not replaced them, as when it is killed or still runs",
				 later);
	if (mismatch)
		return error_set(err, REFUSAL "%s", mismatch);
	return check_side(comparison, SIDE_RUN, spec, err) ?: check_side(comparison, SIDE_BASELINE, spec, err)
		       ?: check_filters(comparison, spec, err);
}
