#include "analyse/driver/comparison.h"

#include <inttypes.h>

#define WILDCARD_ADVICE "-b takes one word, so put a wildcard after it in quotes, or name a folder"

void comparison_init(struct comparison *comparison, const struct loaded_profiles *loaded,
		     const struct request *request)
{
	*comparison = (struct comparison){ request, .is_of_repeats = true };
	for (enum side side = 0; side < SIDES; side++) {
		struct compared_side *own = &comparison->sides[side];

		own->profile = side == SIDE_RUN ? &loaded->run : &loaded->baseline;
		own->neighbours = &loaded->findings[side].neighbours;
		runs_find(&own->runs, own->profile);
		comparison->is_of_repeats &= own->runs.list.count <= 1 || own->runs.are_repeats;
	}
}

void comparison_free(struct comparison *comparison)
{
	for (enum side side = 0; side < SIDES; side++)
		runs_free(&comparison->sides[side].runs);
}

const char *comparison_side_name(enum side side)
{
	return side == SIDE_RUN ? "the new run" : "the baseline";
}

static uint32_t run_count(const struct comparison *comparison, enum side side)
{
	return comparison->sides[side].runs.list.count ?: 1;
}

static struct strings *strings_of(const struct comparison *comparison)
{
	return comparison->sides[SIDE_RUN].profile->strings;
}

static const char *count_runs(const struct comparison *comparison, enum side side)
{
	uint32_t count = run_count(comparison, side);

	return strings_format(strings_of(comparison), "%u run%s", count, count == 1 ? "" : "s");
}

/* Returns interned text that is equal for equal sets, in full unless `is_short`. A job of one rank is the
 * same as a run without MPI. */
static const char *describe_ranks(const struct rank_set *ranks, bool is_short, struct strings *strings)
{
	if (!ranks->ranges.count)
		return strings_intern(strings, is_short ? "no MPI ranks" : "0");
	return is_short ? rank_set_phrase(ranks, strings) : rank_set_text(ranks, UINT32_MAX, strings);
}

static bool ranks_differ(const struct rank_set *a, const struct rank_set *b, struct strings *strings)
{
	return describe_ranks(a, false, strings) != describe_ranks(b, false, strings);
}

static int64_t job_size(const struct profile *profile)
{
	int64_t size = ABSENT;

	for (uint32_t i = 0; i < profile->processes.count; i++)
		size = combined(COMBINE_MAX, size, profile->processes.items[i].mpi_size);
	return size;
}

/* Another tool's profile does not say which ranks it holds. */
static bool knows_runs(const struct compared_side *side)
{
	return side->runs.list.count && side->runs.list.items[0].first->run;
}

static const char *find_other_ranks(const struct comparison *comparison)
{
	const struct compared_side *before = &comparison->sides[SIDE_BASELINE],
				   *now = &comparison->sides[SIDE_RUN];
	struct rank_set old_ranks = profile_ranks(before->profile), new_ranks = profile_ranks(now->profile);
	int64_t old_size = job_size(before->profile), new_size = job_size(now->profile);
	struct strings *strings = strings_of(comparison);
	const char *cause = NULL;

	if (knows_runs(before) && knows_runs(now) && ranks_differ(&old_ranks, &new_ranks, strings))
		cause = strings_format(strings, "the baseline has %s, but the new run has %s",
				       describe_ranks(&old_ranks, true, strings),
				       describe_ranks(&new_ranks, true, strings));
	else if (old_size > 0 && new_size > 0 && old_size != new_size)
		cause = strings_format(strings,
				       "the baseline is from a job of %" PRId64
				       " ranks, but the new run from one of %" PRId64,
				       old_size, new_size);
	rank_set_free(&old_ranks);
	rank_set_free(&new_ranks);
	return cause;
}

static const char *find_uneven_repeats(const struct comparison *comparison)
{
	struct strings *strings = strings_of(comparison);

	for (enum side side = 0; side < SIDES; side++) {
		const struct run *runs = comparison->sides[side].runs.list.items;

		for (uint32_t i = 1; i < comparison_repeats(comparison, side); i++)
			if (ranks_differ(&runs[0].ranks, &runs[i].ranks, strings))
				return strings_format(strings, "one run of the %s has %s, but another has %s",
						      side == SIDE_RUN ? "inputs" : "baseline",
						      describe_ranks(&runs[0].ranks, true, strings),
						      describe_ranks(&runs[i].ranks, true, strings));
	}
	return NULL;
}

/* Two parts of one run may be compared, and so may a set of runs with itself. */
static const char *find_shared_run(const struct comparison *comparison)
{
	const struct profile *before = comparison->sides[SIDE_BASELINE].profile;
	const struct profile *now = comparison->sides[SIDE_RUN].profile;
	TABLE(const char *) ids = { 0 };
	bool has_shared = false, has_own = false;

	for (uint32_t i = 0; i < before->processes.count; i++)
		table_intern(&ids, &before->processes.items[i].run, sizeof(const char *));
	uint32_t known = ids.count;
	for (uint32_t i = 0; i < now->processes.count; i++) {
		const char *id = now->processes.items[i].run;
		bool is_shared = table_intern(&ids, &id, sizeof(id)) < known;

		has_shared |= id && is_shared;
		has_own |= !is_shared;
	}
	table_free(&ids);
	return has_shared && has_own && run_count(comparison, SIDE_RUN) > 1
		       ? "the inputs hold dumps of the baseline's own run"
		       : NULL;
}

static const char *find_other_parts(const struct comparison *comparison)
{
	const struct compared_side *before = &comparison->sides[SIDE_BASELINE],
				   *now = &comparison->sides[SIDE_RUN];

	if (!comparison->is_of_repeats &&
	    run_count(comparison, SIDE_BASELINE) != run_count(comparison, SIDE_RUN))
		return strings_format(strings_of(comparison),
				      "the baseline holds %s and the inputs %s, which are no repeats, since "
				      "their commands differ",
				      count_runs(comparison, SIDE_BASELINE),
				      count_runs(comparison, SIDE_RUN));
	if (comparison->request->baselines.count > 1 && !knows_runs(before) && !knows_runs(now) &&
	    before->profile->dumps != now->profile->dumps)
		return strings_format(
			strings_of(comparison),
			"the baseline adds up %u profiles and the new run %u, and these do not say "
			"which of them are repeats",
			before->profile->dumps, now->profile->dumps);
	return NULL;
}

static size_t common_length(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	return length;
}

/* If the command line looks like `-b old*.gz new*.gz` or `new*.gz -b old*.gz` after a shell has expanded it,
 * returns the word after the baseline. It is then more like that than like the input at the far end. */
static const char *find_expanded_word(const struct request *request)
{
	const struct words *inputs = &request->inputs, *baselines = &request->baselines;

	if (!request->after_baseline || inputs->count < 2)
		return NULL;

	const char *word = inputs->items[request->after_baseline - 1];
	const char *far = inputs->items[request->after_baseline > 1 ? 0 : inputs->count - 1];
	return common_length(word, baselines->items[baselines->count - 1]) > common_length(word, far) ? word
												      : NULL;
}

const char *comparison_mismatch(const struct comparison *comparison)
{
	const struct request *request = comparison->request;
	const char *cause = find_other_ranks(comparison)    ?: find_uneven_repeats(comparison)
			    ?: find_shared_run(comparison) ?: find_other_parts(comparison);

	const char *word = find_expanded_word(request);
	bool are_alike = !cause && run_count(comparison, SIDE_BASELINE) > 1 &&
			 run_count(comparison, SIDE_BASELINE) == run_count(comparison, SIDE_RUN);

	if (!word || are_alike)
		return cause;
	return strings_format(
		strings_of(comparison),
		"%s%s%s is among the inputs, but seems meant for the baseline; " WILDCARD_ADVICE "%s",
		cause ?: "", cause ? ". " : "", word, cause ? "" : ", or else put -- before the inputs");
}

void comparison_add_notes(const struct comparison *comparison, struct notes *notes)
{
	const char *mismatch = comparison_mismatch(comparison);
	uint32_t before = comparison_repeats(comparison, SIDE_BASELINE),
		 now = comparison_repeats(comparison, SIDE_RUN);

	if (mismatch)
		notes_add(notes, "The two sides do not match: %s.", mismatch);
	if (before != now)
		notes_add(notes,
			  "The baseline holds %s and the inputs %s, so the baseline's sums are scaled to %s.",
			  count_runs(comparison, SIDE_BASELINE), count_runs(comparison, SIDE_RUN),
			  count_runs(comparison, SIDE_RUN));
	else if (!mismatch && run_count(comparison, SIDE_RUN) > 1)
		notes_add(notes, "Each side is the sum of %s%s.", count_runs(comparison, SIDE_RUN),
			  comparison->is_of_repeats ? ""
						    : ", which are no repeats, since their commands differ");
}
