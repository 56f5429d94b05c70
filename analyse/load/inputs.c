#include "analyse/load/inputs.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "analyse/base/progress.h"
#include "analyse/load/check_ranks.h"
#include "analyse/load/parallel_read.h"
#include "analyse/load/paths.h"
#include "analyse/load/stale_dumps.h"
#include "analyse/read/dump/dump.h"
#include "analyse/transform/fold_ranks.h"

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

static void mark_stale_dumps(struct profile *profile, const struct paths *list,
			     const struct process *processes, bool *needless)
{
	bool *is_stale = stale_dumps_find(list->items, processes, list->count, profile->strings);
	uint32_t left_out = 0, example = 0;

	for (uint32_t i = 0; i < list->count; i++) {
		if (is_stale[i] && !needless[i] && !left_out++)
			example = i;
		needless[i] |= is_stale[i];
	}
	if (left_out)
		profile_warn_locally(
			profile, "%s%s left out: from an earlier job with the same -o.", list->items[example],
			left_out > 1 ? strings_format(profile->strings, " and %u more are", left_out - 1)
				     : " is");
	free(is_stale);
}

static void mark_superseded(struct profile *profile, const struct paths *list,
			    const struct process *processes, bool *needless)
{
	struct latest {
		const char *run, *host;
		int64_t pid, start_ns;
		uint64_t snapshot; /* the last dump has none, and ABSENT becomes the greatest */
		uint32_t input;
	} *inputs = allocate(list->count, sizeof(*inputs));
	TABLE(struct latest) latest = { 0 };
	uint32_t left_out = 0, example = 0, instead = 0;

	for (uint32_t i = 0; i < list->count; i++) {
		const struct process *p = &processes[i];

		if (needless[i])
			continue;
		inputs[i] = (struct latest){ p->run, p->host, p->pid, p->start_ns, (uint64_t)p->snapshot, i };
		uint32_t index = table_intern(&latest, &inputs[i], offsetof(struct latest, snapshot));
		if (inputs[i].snapshot > latest.items[index].snapshot)
			latest.items[index] = inputs[i];
	}
	for (uint32_t i = 0; i < list->count; i++) {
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
			     "Snapshots of one process overlap, so only its latest is used: "
			     "%s, and not %s%s.",
			     list->items[instead], list->items[example],
			     left_out > 1 ? strings_format(profile->strings,
							   "; %u inputs are left out in all", left_out)
					  : "");
	table_free(&latest);
	free(inputs);
}

/* Drops the dumps of ranks that are not wanted, those of an earlier job, and those that a later dump of the
 * same process repeats. */
static void leave_out_needless(struct profile *profile, struct paths *list, const struct rank_set *wanted)
{
	uint32_t count = list->count;
	struct process *processes = allocate(count, sizeof(*processes));
	bool *needless = allocate(count, sizeof(*needless));

	for (uint32_t i = 0; count > 1 && i < count; i++) {
		progress_update(i, count);
		if (peek(list->items[i], profile->strings, &processes[i]))
			needless[i] = wanted && !rank_set_has(wanted, processes[i].mpi_rank);
	}
	mark_stale_dumps(profile, list, processes, needless);
	mark_superseded(profile, list, processes, needless);
	list->count = 0;
	for (uint32_t i = 0; i < count; i++)
		if (!needless[i])
			list->items[list->count++] = list->items[i];
	free(processes);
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
	struct rank_spills spills;

	progress_step("checking", "the inputs");
	leave_out_needless(profile, paths, options->read.ranks);
	int rc = parallel_read(profile, paths->items, paths->count, options, &spills, err)
			 ?: check_ranks(profile, options->read.ranks, name, err)
			 ?: inputs_find_counter(profile, name, options->read.counter, column, err);
	naming.use_unidentified |= profile->has_bare_addresses;
	if (rc == 0)
		symbols_resolve(profile, &naming);
	if (rc == 0 && options->sums_ranks)
		rc = fold_ranks(profile, spills.items, spills.count, err);
	rank_spills_free(&spills);
	return rc;
}

int inputs_load(struct profile *profile, const char *const *words, uint32_t count,
		const struct input_options *options, uint32_t *column, struct error *err)
{
	struct paths paths = { 0 };
	int rc = paths_expand(&paths, words, count, options->output, profile->strings, err);

	for (uint32_t i = 0; i < paths.notes.count; i++)
		profile_add_warning(profile, paths.notes.items[i], true);
	if (rc == 0)
		rc = read_paths(profile, &paths, count == 1 ? words[0] : "the inputs", options, column, err);
	paths_free(&paths);
	return rc;
}
