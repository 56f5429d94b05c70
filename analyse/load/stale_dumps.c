#include "analyse/load/stale_dumps.h"

#include <inttypes.h>
#include <string.h>

/* The dumps of one -o: those of one rank or, for ABSENT, of all. */
struct family {
	const char *stem;
	int64_t rank;
	/* The members above are the key. */
	const struct process *latest;
	bool is_named; /* without -o every name has a pid, and no job replaces another */
};

static bool cut_end(char *name, const char *end)
{
	bool has_it = string_ends(name, end);

	if (has_it)
		name[strlen(name) - strlen(end)] = '\0';
	return has_it;
}

/* Takes .rRANK.pPID.sNUMBER.gz off the path, as far as it has them. */
static struct family family_of(const char *path, const struct process *process, struct strings *strings)
{
	char *name = memcpy(allocate(strlen(path) + 1, 1), path, strlen(path) + 1);

	cut_end(name, ".gz");
	char *dot = strrchr(name, '.');
	if (dot && dot[1] == 's' && dot[2] && !dot[2 + strspn(dot + 2, "0123456789")])
		*dot = '\0';
	bool has_pid = cut_end(name, strings_format(strings, ".p%" PRId64, process->pid));
	cut_end(name, strings_format(strings, ".r%" PRId64, process->mpi_rank));
	struct family family = { strings_intern(strings, name), process->mpi_rank, process, !has_pid };
	free(name);
	return family;
}

static bool is_before(const struct process *early, const struct process *late)
{
	return early->run != late->run && early->duration_ns != ABSENT &&
	       early->duration_ns < late->start_ns - early->start_ns;
}

static bool is_of_job(const struct process *process)
{
	return process->run && process->mpi_rank != ABSENT;
}

bool *stale_dumps_find(const char *const *paths, const struct process *processes, uint32_t count,
		       struct strings *strings)
{
	enum { OF_RANK, OF_JOB, SCOPES };
	TABLE(struct family) families = { 0 };
	uint32_t(*indices)[SCOPES] = allocate(count, sizeof(*indices));
	bool *is_stale = allocate(count, sizeof(*is_stale));

	for (uint32_t i = 0; i < count; i++) {
		if (!is_of_job(&processes[i]))
			continue;
		struct family own = family_of(paths[i], &processes[i], strings);
		for (unsigned scope = 0; scope < SCOPES; scope++) {
			own.rank = scope == OF_RANK ? own.rank : ABSENT;
			indices[i][scope] = table_intern(&families, &own, offsetof(struct family, latest));
			struct family *family = &families.items[indices[i][scope]];
			family->is_named |= own.is_named;
			if (processes[i].start_ns > family->latest->start_ns)
				family->latest = &processes[i];
		}
	}
	for (uint32_t i = 0; families.count && i < count; i++) {
		const struct process *process = &processes[i];
		const struct family *rank = &families.items[indices[i][OF_RANK]];
		const struct family *job = &families.items[indices[i][OF_JOB]];
		bool sizes_differ = process->mpi_size > 0 && job->latest->mpi_size > 0 &&
				    process->mpi_size != job->latest->mpi_size;

		is_stale[i] = is_of_job(process) && job->is_named &&
			      (is_before(process, rank->latest) ||
			       (sizes_differ && is_before(process, job->latest)));
	}
	table_free(&families);
	free(indices);
	return is_stale;
}
