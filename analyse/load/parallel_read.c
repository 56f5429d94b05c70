/* parallel_read.c - reads files into one profile, on as many threads as --jobs asks for. The result does not
 * depend on the number of threads. */
#include "analyse/load/steps.h"

#include <pthread.h>
#include <stdatomic.h>

#include "analyse/base/file.h"
#include "analyse/base/progress.h"
#include "analyse/load/dump_file.h"
#include "analyse/model/absorb.h"
#include "analyse/read/dump/dump.h"
#include "analyse/read/input.h"
#include "analyse/symbols/perf_map.h"

enum { MOST_JOBS = 256 };

/* A worker reads consecutive inputs. The first worker is the calling thread, and reads into the caller's
 * profile. Each other has a profile and a pool of strings of its own. */
struct worker {
	struct profile *profile, own;
	const struct dump_head *heads;
	uint32_t count;
	struct read_options read;
	struct perf_map map;
	atomic_bool is_cancelled;
	bool has_thread;
	pthread_t thread;
	int rc;
	struct error err;
};

/* Opens whichever of a checkpoint and its final dump is there now, and sets *path to that. Once open, the
 * file stays whole, whatever takes its name. Returns NULL if it is not of the process that was chosen. */
static FILE *open_checkpoint(const struct dump_head *head, const char **path, struct strings *strings)
{
	FILE *stream = fopen(*path, "re");
	struct process now;

	if (!stream)
		stream = fopen(*path = dump_file_final(*path, strings), "re");
	if (stream && dump_peek(stream, strings, &now) && now.pid == head->process.pid &&
	    now.start_ns == head->process.start_ns && fseek(stream, 0, SEEK_SET) == 0)
		return stream;
	file_close(stream);
	return NULL;
}

static int read_input(struct profile *profile, const struct dump_head *head,
		      const struct read_options *options, struct error *err)
{
	const char *path = head->path;
	const bool may_change = dump_head_is_known(head) && dump_file_is_checkpoint(path);
	FILE *stream =
		may_change ? open_checkpoint(head, &path, profile->strings) : file_open_input(path, err);
	const char *name = stream == stdin ? "standard input" : path;
	struct stat file = { 0 };

	if (!stream && may_change) {
		error_set(err, "%s: was removed or taken by another program while the inputs were read",
			  head->path);
		return INPUTS_CHANGED;
	}
	if (!stream)
		return -1;
	progress_step("reading", name);
	if (fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode) && file.st_mtime > 0 &&
	    file.st_mtime < INT64_MAX / 1000000000) {
		int64_t written_ns = file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec;

		if (profile->oldest_input_ns == ABSENT || written_ns < profile->oldest_input_ns)
			profile->oldest_input_ns = written_ns;
	}
	int rc = input_read(profile, stream, name, options, err);
	file_close(stream);
	return rc;
}

static void read_next(struct worker *worker)
{
	worker->count--;
	worker->rc = read_input(worker->profile, worker->heads++, &worker->read, &worker->err);
}

static void *read_all(void *context)
{
	struct worker *worker = context;

	while (worker->rc == 0 && worker->count && !worker->is_cancelled)
		read_next(worker);
	return NULL;
}

static void start_worker(struct worker *worker, const struct profile *first)
{
	profile_init(&worker->own, strings_create());
	worker->profile = &worker->own;
	if (!worker->read.counter && first->columns.count)
		worker->read.counter = first->columns.items[0].counter.name;
	worker->has_thread = pthread_create(&worker->thread, NULL, read_all, worker) == 0;
}

/* Waits for the worker, and adds its profile to the first worker's unless either has failed. A worker whose
 * thread could not be started does its reading here. */
static void finish_worker(struct worker *worker, struct worker *first, struct rank_spill *spill,
			  struct rank_spill *time_spill)
{
	worker->is_cancelled = first->rc < 0;
	if (worker->has_thread)
		pthread_join(worker->thread, NULL);
	else
		read_all(worker);
	if (first->rc == 0 && worker->rc < 0) {
		first->rc = worker->rc;
		first->err = worker->err;
	}
	if (first->rc == 0)
		first->rc = profile_absorb(first->profile, &worker->own, spill, time_spill, &first->err);
	profile_free(&worker->own);
	strings_destroy(worker->own.strings);
}

int parallel_read(struct profile *profile, const struct dump_head *heads, uint32_t count,
		  const struct input_options *options, struct rank_spills *spills, struct error *err)
{
	uint32_t jobs = options->jobs > MOST_JOBS ? MOST_JOBS : (uint32_t)options->jobs;

	jobs = (jobs > count ? count : jobs) ?: 1;
	if (options->read.binary) /* gmon.out is read with libbfd, which is not thread-safe */
		jobs = 1;
	struct worker *workers = allocate(jobs, sizeof(*workers)), *first = workers;
	*spills = (struct rank_spills){ allocate(jobs + 1, sizeof(struct rank_spill)),
					allocate(jobs, sizeof(struct rank_spill)), jobs };
	for (uint32_t i = 0; i < jobs; i++) {
		uint64_t from = (uint64_t)count * i / jobs, to = (uint64_t)count * (i + 1) / jobs;

		workers[i].heads = heads + from;
		workers[i].count = (uint32_t)(to - from);
		workers[i].map.options = &options->symbols;
		workers[i].read = options->read;
		workers[i].read.name_generated = perf_map_name;
		workers[i].read.context = &workers[i].map;
		workers[i].read.spill = options->sums_ranks ? &spills->items[i] : NULL;
		workers[i].read.time_spill =
			options->times || options->read.has_range ? &spills->times[i] : NULL;
	}
	first->profile = profile;
	/* The default counter is the first one of the first input. If it decides what to keep, the other
	 * workers must know it before they start. */
	bool needs_default = !options->read.counter && !options->read.holdings &&
			     (options->read.chosen_only || line_filter_exists(&options->read.filter));
	while (needs_default && first->rc == 0 && first->count && !profile->columns.count)
		read_next(first);
	for (uint32_t i = 1; i < jobs; i++) {
		if (needs_default && !profile->columns.count)
			workers[i].read.chosen_only = false;
		start_worker(&workers[i], profile);
	}
	read_all(first);
	for (uint32_t i = 1; i < jobs; i++)
		finish_worker(&workers[i], first, &spills->items[i], &spills->times[i]);
	int rc = first->rc;
	if (rc < 0)
		*err = first->err;
	for (uint32_t i = 0; i < jobs; i++)
		symbol_table_free(&workers[i].map.table);
	free(workers);
	return rc;
}
