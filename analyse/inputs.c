#include "analyse/inputs.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "analyse/base/progress.h"
#include "analyse/census.h"
#include "analyse/crew.h"
#include "analyse/paths.h"
#include "analyse/transform/settle.h"

static bool is_standard_input(const char *path)
{
	return !strcmp(path, "-");
}

/* Pipes can be read only once, so their snapshots are left for the profile to refuse. */
static bool peek(const char *path, struct strings *strings, struct process *process)
{
	struct stat file;
	FILE *stream = !is_standard_input(path) && stat(path, &file) == 0 && S_ISREG(file.st_mode)
			       ? fopen(path, "re")
			       : NULL;
	bool found = stream && dump_peek(stream, strings, process);

	if (stream)
		fclose(stream);
	return found;
}

/* Drops the dumps of ranks that are not wanted, and those that a later dump of the same process repeats. */
static void leave_out_needless(struct profile *profile, struct paths *list, const struct rank_set *wanted)
{
	const char **paths = list->items;
	uint32_t count = list->count;
	struct latest {
		const char *run, *host;
		int64_t pid, start_ns;
		uint64_t snapshot; /* the last dump has none, and ABSENT becomes the greatest */
		uint32_t input;
	} *inputs = allocate(count, sizeof(*inputs));
	TABLE(struct latest) latest = { 0 };
	bool *needless = allocate(count, sizeof(*needless));
	uint32_t left_out = 0, example = 0, instead = 0;

	for (uint32_t i = 0; count > 1 && i < count; i++) {
		struct process process;

		progress_update(i, count);
		if (!peek(paths[i], profile->strings, &process))
			continue;
		needless[i] = wanted && !rank_set_has(wanted, process.mpi_rank);
		if (needless[i])
			continue;
		inputs[i] = (struct latest){ process.run,
					     process.host,
					     process.pid,
					     process.start_ns,
					     (uint64_t)process.snapshot,
					     i };
		uint32_t index = table_intern(&latest, &inputs[i], offsetof(struct latest, snapshot));
		if (inputs[i].snapshot > latest.items[index].snapshot)
			latest.items[index] = inputs[i];
	}
	for (uint32_t i = 0; i < count; i++) {
		uint32_t index = table_intern(&latest, &inputs[i], offsetof(struct latest, snapshot));
		bool is_superseded = inputs[i].snapshot < latest.items[index].snapshot;

		needless[i] |= is_superseded;
		if (is_superseded && !left_out++) {
			example = i;
			instead = latest.items[index].input;
		}
	}
	if (left_out)
		profile_warn(profile,
			     strings_format(profile->strings,
					    "Snapshots of one process overlap, so only its latest is used: "
					    "%s, and not %s%s.",
					    paths[instead], paths[example],
					    left_out > 1 ? strings_format(profile->strings,
									  "; %u inputs are left out in all",
									  left_out)
							 : ""),
			     false);
	list->count = 0;
	for (uint32_t i = 0; i < count; i++)
		if (!needless[i])
			paths[list->count++] = paths[i];
	table_free(&latest);
	free(inputs);
	free(needless);
}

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
		error_set(err, "%s%s %s", err->message, i ? "," : "", profile->columns.items[i].counter.name);
	return -1;
}

static int read_paths(struct profile *profile, struct paths *paths, const char *name,
		      const struct input_options *options, uint32_t *column, struct error *err)
{
	struct symbol_options naming = options->symbols;
	struct spools spools;

	progress_step("checking", "the inputs");
	leave_out_needless(profile, paths, options->read.ranks);
	int rc = crew_read(profile, paths->items, paths->count, options, &spools, err)
			 ?: census_take(profile, options->read.ranks, name, err)
			 ?: inputs_find_counter(profile, name, options->read.counter, column, err);
	naming.use_unidentified |= profile->has_bare_addresses;
	if (rc == 0)
		symbols_resolve(profile, &naming);
	if (rc == 0 && options->sums_ranks)
		rc = settle_ranks(profile, spools.items, spools.count, err);
	spools_free(&spools);
	return rc;
}

int inputs_load(struct profile *profile, const char *const *words, uint32_t count,
		const struct input_options *options, uint32_t *column, struct error *err)
{
	struct paths paths = { 0 };
	int rc = paths_expand(&paths, words, count, options->output, profile->strings, err);

	for (uint32_t i = 0; i < paths.notes.count; i++)
		profile_warn(profile, paths.notes.items[i], true);
	if (rc == 0)
		rc = read_paths(profile, &paths, count == 1 ? words[0] : "the inputs", options, column, err);
	paths_free(&paths);
	return rc;
}
