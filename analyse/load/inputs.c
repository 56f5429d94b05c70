#include "analyse/load/inputs.h"

#include <strings.h>

#include "analyse/base/progress.h"
#include "analyse/load/steps.h"
#include "analyse/transform/fold_ranks.h"

int inputs_find_counter(const struct profile *profile, const char *inputs, const char *counter,
			uint32_t *column, struct error *err)
{
	*column = profile_find_counter(profile, counter);
	if (*column != NO_INDEX)
		return 0;
	if (!profile->columns.count)
		return error_set(err, "%s: no counter was recorded.%s%s", inputs,
				 profile->warnings.count ? " " : "",
				 profile->warnings.count ? profile->warnings.items[0].text : "");
	if (!strcasecmp(counter, "MEM_LIVE_PEAK"))
		return error_set(err, "there is no counter MEM_LIVE_PEAK: -r MEM_PEAK shows who held the "
				      "heap when it was largest, "
				      "and -r MEM_LIVE --value peak adds up each stack's own peak");
	error_set(err, "%s: no counter %s; there %s", inputs, counter,
		  profile->columns.count == 1 ? "is only" : "are");
	for (uint32_t i = 0; i < profile->columns.count; i++)
		error_append(err, "%s %s", i ? "," : "", profile->columns.items[i].counter.name);
	return -1;
}

int inputs_load(struct profile *profile, const char *const *words, uint32_t count,
		const struct input_options *options, uint32_t *column, struct error *err)
{
	const char *name = count == 1 ? words[0] : "the inputs";
	struct symbol_options naming = options->symbols;
	struct rank_spills spills = { 0 };
	struct paths paths = { 0 };
	int rc = paths_expand(&paths, words, count, options->output, profile->strings, err);

	for (uint32_t i = 0; i < paths.notes.count; i++)
		profile_warn_locally(profile, "%s", paths.notes.items[i]);
	if (rc == 0) {
		progress_step("checking", "the inputs");
		stale_dumps_leave_out(profile, &paths, options->read.ranks);
		rc = parallel_read(profile, paths.items, paths.count, options, &spills, err)
			 ?: check_ranks(profile, options->read.ranks, name, err)
			 ?: inputs_find_counter(profile, name, options->read.counter, column, err);
	}
	naming.use_unidentified |= profile->has_bare_addresses;
	if (rc == 0)
		symbols_resolve(profile, &naming);
	if (rc == 0 && options->sums_ranks)
		rc = fold_ranks(profile, spills.items, spills.count, err);
	for (uint32_t i = 0; i < spills.count; i++)
		rank_spill_free(&spills.items[i]);
	free(spills.items);
	paths_free(&paths);
	return rc;
}
