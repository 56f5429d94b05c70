/* stale_dumps.c - decides from the start of each dump which inputs need not be read. */
#include "analyse/load/steps.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/base/file.h"
#include "analyse/base/progress.h"
#include "analyse/read/dump/dump.h"

/* The dumps that were written under one -o: those of one rank or, if `rank` is ABSENT, those of all. */
struct output_group {
	const char *stem;
	int64_t rank;
	/* The members above are the key. */
	const struct process *latest;
	/* Whether some file name has no pid, which shows that -o was given. Without -o every name has a pid,
	 * and no job replaces another's dumps. */
	bool is_named;
};

static bool strip_suffix(char *name, const char *end)
{
	bool has_it = string_ends(name, end);

	if (has_it)
		name[strlen(name) - strlen(end)] = '\0';
	return has_it;
}

/* Returns the dump's group. Its stem is the path without .rRANK, .pPID, .sNUMBER and .gz. */
static struct output_group output_group_of(const char *path, const struct process *process,
					   struct strings *strings)
{
	char *name = memcpy(allocate(strlen(path) + 1, 1), path, strlen(path) + 1);

	strip_suffix(name, ".gz");
	char *dot = strrchr(name, '.');
	if (dot && dot[1] == 's' && dot[2] && !dot[2 + strspn(dot + 2, "0123456789")])
		*dot = '\0';
	bool has_pid = strip_suffix(name, strings_format(strings, ".p%" PRId64, process->pid));
	strip_suffix(name, strings_format(strings, ".r%" PRId64, process->mpi_rank));
	struct output_group group = { strings_intern(strings, name), process->mpi_rank, process, !has_pid };
	free(name);
	return group;
}

/* Whether the two belong to different runs, and `early` had ended when `late` started. */
static bool is_before(const struct process *early, const struct process *late)
{
	return early->run != late->run && early->duration_ns != ABSENT &&
	       early->duration_ns < late->start_ns - early->start_ns;
}

static bool has_rank(const struct process *process)
{
	return process->run && process->mpi_rank != ABSENT;
}

/* Marks the dumps that an earlier job with the same -o has left. A job replaces only the files whose names it
 * uses again, so those of child processes, of later snapshots and of higher ranks survive. */
static void mark_earlier_jobs(struct profile *profile, const struct paths *list,
			      const struct process *processes, bool *needless)
{
	enum { OF_RANK, OF_JOB, SCOPES };
	TABLE(struct output_group) groups = { 0 };
	uint32_t(*indices)[SCOPES] = allocate(list->count, sizeof(*indices));
	uint32_t left_out = 0, example = 0;

	for (uint32_t i = 0; i < list->count; i++) {
		if (!has_rank(&processes[i]))
			continue;
		struct output_group own = output_group_of(list->items[i], &processes[i], profile->strings);
		for (unsigned scope = 0; scope < SCOPES; scope++) {
			own.rank = scope == OF_RANK ? own.rank : ABSENT;
			indices[i][scope] =
				table_intern(&groups, &own, offsetof(struct output_group, latest));
			struct output_group *group = &groups.items[indices[i][scope]];
			group->is_named |= own.is_named;
			if (processes[i].start_ns > group->latest->start_ns)
				group->latest = &processes[i];
		}
	}
	for (uint32_t i = 0; groups.count && i < list->count; i++) {
		const struct process *process = &processes[i];
		const struct output_group *rank = &groups.items[indices[i][OF_RANK]];
		const struct output_group *job = &groups.items[indices[i][OF_JOB]];
		bool sizes_differ = process->mpi_size > 0 && job->latest->mpi_size > 0 &&
				    process->mpi_size != job->latest->mpi_size;

		bool is_stale = has_rank(process) && job->is_named &&
				(is_before(process, rank->latest) ||
				 (sizes_differ && is_before(process, job->latest)));

		if (is_stale && !needless[i] && !left_out++)
			example = i;
		needless[i] |= is_stale;
	}
	if (left_out)
		profile_warn_locally(
			profile, "%s%s left out: from an earlier job with the same -o.", list->items[example],
			left_out > 1 ? strings_format(profile->strings, " and %u more are", left_out - 1)
				     : " is");
	table_free(&groups);
	free(indices);
}

/* Marks each snapshot of which a later dump of the same process is there, since that one includes it. */
static void mark_superseded(struct profile *profile, const struct paths *list,
			    const struct process *processes, bool *needless)
{
	struct process_dump {
		const char *run, *host;
		int64_t pid, start_ns;
		uint64_t snapshot; /* a final dump has ABSENT, which the cast makes the greatest */
		uint32_t input;
	} *inputs = allocate(list->count, sizeof(*inputs));
	TABLE(struct process_dump) latest = { 0 };
	uint32_t left_out = 0, example = 0, instead = 0;

	for (uint32_t i = 0; i < list->count; i++) {
		const struct process *p = &processes[i];

		if (needless[i])
			continue;
		inputs[i] = (struct process_dump){
			p->run, p->host, p->pid, p->start_ns, (uint64_t)p->snapshot, i
		};
		struct process_dump *best =
			table_entry(&latest, &inputs[i], offsetof(struct process_dump, snapshot));
		if (inputs[i].snapshot > best->snapshot)
			*best = inputs[i];
	}
	for (uint32_t i = 0; i < list->count; i++) {
		const struct process_dump *best =
			table_entry(&latest, &inputs[i], offsetof(struct process_dump, snapshot));

		needless[i] |= inputs[i].snapshot < best->snapshot;
		if (inputs[i].snapshot < best->snapshot && !left_out++) {
			example = i;
			instead = best->input;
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

void stale_dumps_leave_out(struct profile *profile, struct paths *list, const struct rank_set *wanted)
{
	uint32_t count = list->count;
	struct process *processes = allocate(count, sizeof(*processes)); /* all zeroes where unknown */
	bool *needless = allocate(count, sizeof(*needless));

	for (uint32_t i = 0; count > 1 && i < count; i++) {
		FILE *stream = file_open_regular(list->items[i]);

		progress_update(i, count);
		if (stream && dump_peek(stream, profile->strings, &processes[i]))
			needless[i] = wanted && !rank_set_has(wanted, processes[i].mpi_rank);
		file_close(stream);
	}
	mark_earlier_jobs(profile, list, processes, needless);
	mark_superseded(profile, list, processes, needless);
	list->count = 0;
	for (uint32_t i = 0; i < count; i++)
		if (!needless[i])
			list->items[list->count++] = list->items[i];
	free(processes);
	free(needless);
}
