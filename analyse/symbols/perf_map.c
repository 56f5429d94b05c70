#include "analyse/symbols/perf_map.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/lines.h"

/* File times are coarse, and a runtime may write its map just after the last dump. */
enum { CLOCK_SLACK_S = 2, EXIT_SLACK_S = 60, NS_PER_S = 1000000000 };

/* Process ids recur and anyone may write to /tmp, so a map there could be another process's. */
static const char *doubt_about(const struct stat *file, const struct process *process)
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

static int compare_entries(const void *left, const void *right, void *unused)
{
	(void)unused;
	return COMPARE(((const struct perf_map_entry *)left)->start,
		       ((const struct perf_map_entry *)right)->start);
}

/* A line is "START SIZE name", in hexadecimal. */
static void read_entries(struct perf_map *map, struct profile *profile, FILE *stream, const char *path)
{
	struct lines lines;
	struct error err;
	uint64_t reach = 0;
	char *line;
	int rc;

	lines_open(&lines, stream);
	while ((rc = lines_next(&lines, &line, &err)) > 0) {
		char *size, *name;
		uint64_t start = strtoull(line, &size, 16), end = start + strtoull(size, &name, 16);
		size_t gap = strspn(name, " \t");

		if (size > line && name > size && gap)
			*array_push(&map->entries) =
				(struct perf_map_entry){ .start = start,
							 .end = end,
							 .name = strings_intern(profile->strings,
										name + gap) };
	}
	if (rc < 0)
		profile_warn(profile, "%s was read only up to line %" PRIu64 " (%s).", path, lines.number,
			     err.message);
	lines_close(&lines);
	sort(map->entries.items, map->entries.count, sizeof(struct perf_map_entry), compare_entries, NULL);
	for (uint32_t i = 0; i < map->entries.count; i++)
		map->entries.items[i].reach = reach =
			map->entries.items[i].end > reach ? map->entries.items[i].end : reach;
}

static void load(struct perf_map *map, struct profile *profile)
{
	const struct symbol_options *options = map->options;

	for (uint32_t i = 0; i <= options->folders.count; i++) {
		bool is_shared = i == options->folders.count;
		const char *path =
			strings_format(profile->strings, "%s/perf-%" PRId64 ".map",
				       is_shared ? "/tmp" : options->folders.items[i], map->process.pid);
		struct stat file;

		if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
			continue;
		const char *doubt = is_shared ? doubt_about(&file, &map->process) : NULL;
		FILE *stream = doubt ? NULL : fopen(path, "re");
		if (stream) {
			read_entries(map, profile, stream, path);
			fclose(stream);
		} else {
			profile_warn(profile, "%s %s, so generated code is not named from it.", path,
				     doubt ?: "cannot be read");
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
		map->entries.count = 0;
		load(map, profile);
	}
	uint32_t low = COUNT_UP_TO(map->entries.items, map->entries.count, start, address);
	while (low-- && map->entries.items[low].reach > address) {
		const struct perf_map_entry *entry = &map->entries.items[low];

		if (entry->end > address && name && name != entry->name)
			return NULL;
		if (entry->end > address)
			name = entry->name;
	}
	return name;
}

void perf_map_free(struct perf_map *map)
{
	array_free(&map->entries);
}
