#include "analyse/load/inputs.h"

#include <strings.h>
#include <unistd.h>

#include "analyse/base/file.h"
#include "analyse/base/progress.h"
#include "analyse/load/dump_file.h"
#include "analyse/load/steps.h"
#include "analyse/model/times.h"
#include "analyse/model/traffic.h"
#include "analyse/read/input.h"
#include "analyse/symbols/python_scopes.h"
#include "analyse/transform/fold_ranks.h"

int inputs_find_counter(const struct profile *profile, const char *inputs, const char *counter,
			uint32_t *column, struct error *err)
{
	*column = profile_choose_counter(profile, counter);
	if (*column != NO_INDEX)
		return 0;
	if (counter && !strcasecmp(counter, COUNTER_THREAD_STACKS) && !profile_is_ranged(profile))
		return error_set(
			err,
			"%s: no dump says where its threads stood. That is in snapshots, as from ipp "
			"--dump-signal or --dump-every, and in the dump of a process that a signal such as "
			"SIGTERM has ended",
			inputs);
	if (profile_is_ranged(profile) &&
	    (counter ? profile_left_out(profile, counter) : profile->left_out.count)) {
		error_set(err, "%s: %s is known only for the whole run, and not for a range of time", inputs,
			  counter ?: profile->left_out.items[0]);
		for (uint32_t i = 0; i < profile->columns.count; i++)
			error_append(err, "%s %s", i ? "," : "; there are times for",
				     profile->columns.items[i].counter.name);
		return -1;
	}
	if (!profile->columns.count)
		return error_set(err, "%s: no counter was recorded.%s%s", inputs,
				 profile->warnings.count ? " " : "",
				 profile->warnings.count ? profile->warnings.items[0].text : "");
	if (counter && !strcasecmp(counter, "MEM_LIVE_PEAK"))
		return error_set(err, "there is no counter MEM_LIVE_PEAK: -r MEM_PEAK shows who held the "
				      "heap when it was largest, "
				      "and -r MEM_LIVE --value peak adds up each stack's own peak");
	const enum traffic traffic = counter ? traffic_of_counter(counter) : TRAFFICS;
	error_set(err, "%s: no counter %s%s; there %s", inputs, counter,
		  traffic == TRAFFICS         ? ""
		  : traffic < TRAFFIC_IO_TIME ? ", which ipp --mpi records"
					      : ", which ipp --io records",
		  profile->columns.count == 1 ? "is only" : "are");
	for (uint32_t i = 0; i < profile->columns.count; i++)
		error_append(err, "%s %s", i ? "," : "", profile->columns.items[i].counter.name);
	return -1;
}

/* Whether the dumps that are to be read may come from more than one run, as runs.h counts them. */
static bool may_hold_several_runs(const struct dump_head *heads, uint32_t count)
{
	struct rank_run {
		int64_t rank;
		const char *run;
	};
	TABLE(struct rank_run) runs = { 0 };
	bool may = false;

	for (uint32_t i = 0; i < count && !may; i++) {
		struct rank_run own = { heads[i].process.mpi_rank, heads[i].process.run };

		may = !heads[i].is_needless && (!dump_head_is_known(&heads[i]) ||
						table_entry(&runs, &own, sizeof(own.rank))->run != own.run);
	}
	table_free(&runs);
	return may;
}

struct chosen_inputs {
	struct dump_head *heads;
	uint32_t count;
};

/* Keeps the heads of the files that must be read, and adjusts the options to those. */
static int choose_inputs(struct profile *profile, const struct paths *paths, struct chosen_inputs *chosen,
			 struct input_options *options, struct neighbours *neighbours, struct error *err)
{
	uint32_t count = paths->count;
	struct dump_head *heads = chosen->heads = allocate(count, sizeof(*heads));

	progress_step("checking", "the inputs");
	for (uint32_t i = 0; i < count; i++) {
		progress_update(i, count);
		heads[i] = dump_head_read(paths->items[i], profile->strings);
		heads[i].is_needless = options->read.ranks && heads[i].names_rank &&
				       !rank_set_has(options->read.ranks, heads[i].process.mpi_rank);
		if (!dump_head_is_known(&heads[i]) && dump_file_is_checkpoint(heads[i].path) &&
		    access(heads[i].path, F_OK) != 0) {
			error_set(err, "%s: cannot open: %m", heads[i].path);
			return INPUTS_CHANGED;
		}
	}
	stale_dumps_leave_out(profile, heads, count, options->wants_thread_stacks);
	if (!options->as_igprof)
		neighbours_find(profile, heads, count, neighbours);
	if (options->tells_runs_apart && may_hold_several_runs(heads, count))
		options->read.drop_labels = options->sums_ranks = false;
	for (uint32_t i = 0; i < count; i++)
		if (!heads[i].is_needless)
			heads[chosen->count++] = heads[i];
	return 0;
}

static bool must_sum_ranks(const struct profile *profile, const struct input_options *options)
{
	struct rank_set ranks = profile_ranks(profile);
	int64_t size = rank_set_size(&ranks);

	rank_set_free(&ranks);
	for (uint32_t i = 0; options->is_partial && i < profile->processes.count; i++)
		size = combined(COMBINE_MAX, size, profile->processes.items[i].mpi_size);
	/* An input from a partial merge may have summed fewer ranks than the limit. */
	return size > RANKS_WITH_TREES || (profile->summed_ranks.ranges.count && !options->read.ranks);
}

/* Moves what has waited in the spills into the profile, whose frames have their names by now. */
static int empty_spills(struct profile *profile, const struct input_options *options,
			struct rank_spills *spills, struct error *err)
{
	const struct time_placing placing = { spills->times,
					      spills->count,
					      options->times,
					      options->read.has_range,
					      options->read.drop_labels,
					      options->sums_ranks };
	int rc = 0;

	if (placing.has_range)
		rc = place_times_as_amounts(profile, &placing, &spills->items[spills->count], err);
	if (rc == 0 && options->sums_ranks)
		rc = fold_ranks(profile, spills->items, spills->count + 1, must_sum_ranks(profile, options),
				err);
	if (rc == 0 && (options->times == TIMES_ON_AXIS ? profile->axis.bins
							: options->times && times_are_recorded(profile)))
		rc = place_times(profile, &placing, err);
	return rc;
}

static void free_spills(struct rank_spills *spills)
{
	for (uint32_t i = 0; spills->items && i <= spills->count; i++)
		rank_spill_free(&spills->items[i]);
	for (uint32_t i = 0; i < spills->count; i++)
		rank_spill_free(&spills->times[i]);
	free(spills->items);
	free(spills->times);
}

static int load_once(struct profile *profile, const char *const *words, uint32_t count,
		     const struct input_options *options, struct input_findings *findings, struct error *err)
{
	const char *name = count == 1 ? words[0] : "the inputs";
	struct input_options own = *options;
	struct rank_spills spills = { 0 };
	struct chosen_inputs chosen = { 0 };
	struct paths paths = { 0 };
	int rc = paths_expand(&paths, words, count, own.output, profile->strings, err);

	*findings = (struct input_findings){ 0 };
	for (uint32_t i = 0; i < paths.notes.count; i++)
		profile_warn_locally(profile, "%s", paths.notes.items[i]);
	rc = rc ?: choose_inputs(profile, &paths, &chosen, &own, &findings->neighbours, err)
		?: parallel_read(profile, chosen.heads, chosen.count, &own, &spills, err)
		?: check_runs(profile, &own, name, paths.count > count, err);
	if (own.read.has_range || line_filter_exists(&own.read.filter))
		profile_drop_traffic(profile);
	time_range_warn_of_inputs(profile, own.read.has_range);
	if (rc == 0 && (own.times || own.read.has_range))
		rc = time_range_choose(profile, &own, name, err);
	rc = rc ?: inputs_find_counter(profile, name, own.read.counter, &findings->column, err);
	own.symbols.use_unidentified |= profile->has_bare_addresses;
	if (rc == 0)
		symbols_resolve(profile, &own.symbols);
	if (rc == 0 && !own.as_igprof)
		python_scopes_qualify(profile);
	rc = rc ?: input_finish(profile, err) ?: empty_spills(profile, &own, &spills, err);
	if (rc == 0 && (own.read.has_range || own.needs_axis))
		time_range_explain(profile, own.read.has_range);
	free_spills(&spills);
	free(chosen.heads);
	paths_free(&paths);
	return rc;
}

bool inputs_can_be_read_again(const char *const *words, uint32_t count)
{
	struct stat file;

	for (uint32_t i = 0; i < count; i++) {
		const char *path = words[i] + (*words[i] == '@');

		if (!strcmp(path, "-") ||
		    (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)))
			return false;
	}
	return true;
}

/* A running job may end, call exec or be started anew meanwhile. All is then chosen and read again, so that
 * nothing of the earlier state is mixed in. */
int inputs_load(struct profile *profile, const char *const *words, uint32_t count,
		const struct input_options *options, struct input_findings *findings, struct error *err)
{
	enum { MOST_ATTEMPTS = 20 };
	struct strings *strings = profile->strings;

	for (int attempt = 1;; attempt++) {
		int rc = load_once(profile, words, count, options, findings, err);

		if (rc != INPUTS_CHANGED || attempt == MOST_ATTEMPTS ||
		    !inputs_can_be_read_again(words, count))
			return rc < 0 ? -1 : 0;
		profile_free(profile);
		profile_init(profile, strings);
	}
}
