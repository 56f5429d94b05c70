/* perf_map.c - finds a process's perf map, checks that it belongs to the run, and searches it. */
#include "analyse/symbols/perf_map.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/lines.h"

/* File times are coarse, and a runtime may write its map just after the last dump. */
enum { CLOCK_SLACK_S = 2, EXIT_SLACK_S = 60, NS_PER_S = 1000000000 };

/* Process ids are reused and anyone can write to /tmp, so a map there may be another process's. Returns NULL,
 * or a phrase that says why this one seems to be. */
static const char *reason_to_distrust(const struct stat *file, const struct process *process)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	if (file->st_uid != geteuid() && file->st_uid != 0 && geteuid() != 0)
		return "belongs to another user";
	if (process->host && strcmp(process->host, host) != 0)
		return "is on another host than the run was";
	if (process->start_ns == ABSENT)
		return NULL;
	int64_t start_s = process->start_ns / NS_PER_S;
	if (file->st_mtime < start_s - CLOCK_SLACK_S)
		return "is older than the run";
	if (process->snapshot == ABSENT && process->duration_ns != ABSENT &&
	    file->st_mtime > start_s + process->duration_ns / NS_PER_S + EXIT_SLACK_S)
		return "is newer than the run";
	return NULL;
}

/* A line is "START SIZE name", in hexadecimal. */
static void read_symbols(struct perf_map *map, struct profile *profile, FILE *stream, const char *path)
{
	struct lines lines;
	struct error err;
	char *line;
	int rc;

	lines_open(&lines, stream);
	while ((rc = lines_next(&lines, &line, &err)) > 0) {
		char *size, *name;
		uint64_t start = strtoull(line, &size, 16), end = start + strtoull(size, &name, 16);
		size_t gap = strspn(name, " \t");

		if (size > line && name > size && gap)
			*array_push(&map->table.symbols) =
				(struct symbol){ .start = start,
						 .end = end,
						 .name = strings_intern(profile->strings, name + gap) };
	}
	if (rc < 0)
		profile_warn(profile, "%s was read only up to line %" PRIu64 " (%s).", path, lines.number,
			     err.message);
	lines_close(&lines);
	symbol_table_sort(&map->table);
}

static void load_map(struct perf_map *map, struct profile *profile)
{
	const struct symbol_options *options = map->options;

	for (uint32_t i = 0; i <= options->folders.count; i++) {
		bool is_in_tmp = i == options->folders.count;
		const char *path =
			strings_format(profile->strings, "%s/perf-%" PRId64 ".map",
				       is_in_tmp ? "/tmp" : options->folders.items[i], map->process.pid);
		struct stat file;

		if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
			continue;
		const char *problem = is_in_tmp ? reason_to_distrust(&file, &map->process) : NULL;
		FILE *stream = problem ? NULL : fopen(path, "re");
		if (stream) {
			read_symbols(map, profile, stream, path);
			fclose(stream);
		} else {
			profile_warn(profile, "%s %s, so generated code is not named from it.", path,
				     problem ?: "cannot be read");
		}
		return;
	}
}

const char *perf_map_name(void *context, struct profile *profile, const struct process *process,
			  uint64_t address)
{
	struct perf_map *map = context;
	const char *name = NULL;

	if (!(process->start_ns == ABSENT ? map->options->use_unidentified : map->options->use_identified))
		return NULL;
	if (!map->loaded || record_compare(process, &map->process, process_fields)) {
		map->loaded = true;
		map->process = *process;
		map->table.symbols.count = 0;
		load_map(map, profile);
	}
	uint32_t low = COUNT_UP_TO(map->table.symbols.items, map->table.symbols.count, start, address);
	while (low-- && map->table.symbols.items[low].max_end > address) {
		const struct symbol *symbol = &map->table.symbols.items[low];

		if (symbol->end > address && name && name != symbol->name)
			return NULL;
		if (symbol->end > address)
			name = symbol->name;
	}
	return name;
}
