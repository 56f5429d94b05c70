/* exit_report.c - --regions-report: which processes print their tree at the end, and the printing.
 * In a parallel job only the leading rank prints, since learning anything of the others would mean waiting
 * for them. That rank may be several processes, such as a script and its programs. The first of them to use a
 * region takes a claim, and only the holder prints. */
#include "lib/base/sys.h"
#include "lib/common/region_table.h"
#include "lib/dump/dump_names.h"
#include "lib/modes/regions/regions.h"
#include "lib/options/output_target.h"
#include "lib/options/run.h"
#include "lib/process/process.h"

#include <limits.h>
#include <string.h>

/* The claim is that of run_claim_rank(), on a rank that no job has. */
#define CLAIMED_RANK UINT32_MAX

static _Atomic bool has_tried_claim, holds_claim;

/* A buffer for standard error. It is written in whole lines and at most PIPE_BUF bytes at a time, so that the
 * lines of processes that share a pipe are not mixed. */
struct stream {
	char bytes[PIPE_BUF];
	size_t length;
	bool has_failed;
};

static void flush(struct stream *stream, size_t length)
{
	/* Signals are blocked and could not end the wait for a full pipe, so the wait has a limit. */
	stream->has_failed = stream->has_failed || !sys_await_room(2, 5 * NS_PER_SECOND) ||
			     sys_write_all(2, stream->bytes, length) < 0;
	stream->length -= length;
	memmove(stream->bytes, stream->bytes + length, stream->length);
}

static void put_in_stream(void *context, const char *bytes, size_t length)
{
	struct stream *stream = context;

	for (size_t i = 0; i < length; i++) {
		if (stream->length == sizeof(stream->bytes)) {
			const char *end = memrchr(stream->bytes, '\n', stream->length);

			flush(stream, end ? (size_t)(end - stream->bytes) + 1 : stream->length);
		}
		stream->bytes[stream->length++] = bytes[i];
	}
}

static void put_job_footer(struct stream *stream)
{
	static char line[PATH_MAX + 160];
	const struct options *options = &process.options;
	struct text text = TEXT_IN(line);

	text_format(&text, "These are the figures of rank %lu alone. For the sum of all %sranks",
		    process.job.rank, options->ranks ? "profiled " : "");
	if (options->output && output_target_kind(options->output) != OUTPUT_FILE) {
		text_add(&text, ", give -o a file, and that to ipp-analyse --regions");
	} else {
		text_add(&text, ": ipp-analyse --regions ");
		dump_names_add_job_wildcard(&text);
	}
	text_add(&text, "\n");
	put_in_stream(stream, line, text.length);
}

static void print(void)
{
	static struct stream stream;
	struct text title = TEXT_IN(stream.bytes);
	uint64_t stderr_id = run_stderr_id();

	/* Nothing is printed if standard error is closed, or is not the file that the run started with. A
	 * launcher inside the run gives each rank another, which it forwards. */
	if (!stderr_id ||
	    stderr_id != (job_is_inner(&process.job, &process.options) ? process.stderr_id
								       : process.options.run.stderr_id))
		return;
	text_format(&title, "ipp: %s[%d]", text_base_name(process.argv0), process.pid);
	if (process.job.is_parallel)
		text_format(&title, ", MPI rank %lu", process.job.rank);
	text_add(&title, ": ");
	stream.length = title.length;
	stream.has_failed = false;
	regions_print_tree(&(struct region_sink){ put_in_stream, &stream });
	if (process.job.is_parallel)
		put_job_footer(&stream);
	flush(&stream, stream.length);
}

static bool may_print_for_job(void)
{
	return process.options.regions_report && process.job.is_parallel && !process.forked &&
	       job_leads(&process.job, &process.options) && !process_in_vfork_child();
}

void exit_report_claim(void)
{
	if (may_print_for_job() && !atomic_exchange(&has_tried_claim, true))
		holds_claim = run_claim_rank(&process.options.run, CLAIMED_RANK);
}

/* The launched process outlasts the others of its rank, so it is the one to release the claim. With -t, or in
 * a job inside the run, it never gets here, and the holder has to. */
static void print_once_for_job(bool has_data)
{
	if (has_data || process.launched)
		exit_report_claim();

	bool is_holder = atomic_exchange(&holds_claim, false);

	if (is_holder)
		print();
	if (process.launched ||
	    (is_holder && (process.options.target || job_is_inner(&process.job, &process.options))))
		run_release_rank(&process.options.run, CLAIMED_RANK);
}

/* Under `ipp mpirun`, the launcher's own lack of regions would seem to contradict the rank's table. */
static bool is_mpi_launcher(void)
{
	static const char *const names[] = { "mpirun", "mpiexec", "prterun", "srun" };

	for (size_t i = 0; i < COUNT(names); i++)
		if (text_starts_with(text_base_name(process.argv0), names[i]))
			return true;
	return false;
}

void exit_report_print(bool has_data)
{
	if (may_print_for_job())
		print_once_for_job(has_data);
	else if (!process.job.is_parallel && (has_data || (process.launched && !is_mpi_launcher())))
		print();
}
