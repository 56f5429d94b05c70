#include "analyse/inputs.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "analyse/base/progress.h"
#include "analyse/read/input.h"
#include "analyse/symbols/perf_map.h"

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

/* Returns, for free(), whether a later dump of the same process makes each input redundant. */
static bool *find_superseded(struct profile *profile, const char *const *paths, uint32_t count)
{
	struct latest {
		const char *run, *host;
		int64_t pid, start_ns;
		uint64_t snapshot; /* the last dump has none, and ABSENT becomes the greatest */
		uint32_t input;
	} *inputs = allocate(count, sizeof(*inputs));
	TABLE(struct latest) latest = { 0 };
	bool *superseded = allocate(count, sizeof(*superseded));
	uint32_t left_out = 0, example = 0, instead = 0;

	for (uint32_t i = 0; count > 1 && i < count; i++) {
		struct process process;

		progress_update(i, count);
		if (!peek(paths[i], profile->strings, &process))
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

		superseded[i] = inputs[i].snapshot < latest.items[index].snapshot;
		if (superseded[i] && !left_out++) {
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
	table_free(&latest);
	free(inputs);
	return superseded;
}

static int read_input(struct profile *profile, const char *path, const struct read_options *options,
		      struct error *err)
{
	FILE *stream = is_standard_input(path) ? stdin : fopen(path, "re");
	const char *name = stream == stdin ? "standard input" : path;
	struct stat file = { 0 };

	if (!stream)
		return error_set(err, "%s: cannot open: %s", path, strerror(errno));
	progress_step("reading", name);
	if (fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode) && file.st_mtime > 0 &&
	    file.st_mtime < INT64_MAX / 1000000000) {
		int64_t written_ns = file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec;

		if (profile->oldest_input_ns == ABSENT || written_ns < profile->oldest_input_ns)
			profile->oldest_input_ns = written_ns;
	}
	int rc = S_ISDIR(file.st_mode) ? error_set(err, "%s: is a folder; name the dumps in it", name)
				       : input_read(profile, stream, name, options, err);
	if (stream != stdin)
		fclose(stream);
	return rc;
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

int inputs_load(struct profile *profile, const char *const *paths, uint32_t count,
		const struct read_options *read, const struct symbol_options *symbols, uint32_t *column,
		struct error *err)
{
	struct perf_map map = { .options = symbols };
	struct read_options options = *read;
	int rc = 0;

	progress_step("checking", "the inputs");
	bool *superseded = find_superseded(profile, paths, count);
	options.name_generated = perf_map_name;
	options.context = &map;
	for (uint32_t i = 0; rc == 0 && i < count; i++)
		if (!superseded[i])
			rc = read_input(profile, paths[i], &options, err);
	perf_map_free(&map);
	free(superseded);
	if (rc < 0)
		return -1;
	if (inputs_find_counter(profile, count == 1 ? paths[0] : "the inputs", read->counter, column, err) <
	    0)
		return -1;
	struct symbol_options naming = *symbols;
	naming.use_unidentified |= profile->has_bare_addresses;
	symbols_resolve(profile, &naming);
	return 0;
}
