#include "analyse/trace/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "analyse/base/file.h"
#include "analyse/base/progress.h"
#include "analyse/load/paths.h"
#include "analyse/read/dump/dump.h"

struct traceless_dump {
	const char *path, *expected;
	struct trace_process process;
};

struct trace_search {
	struct trace_inputs *inputs;
	const struct request *request;
	struct notes *notes;
	ARRAY(struct traceless_dump) traceless;
};

static const char *const trace_suffixes[] = { ".trace", ".trace.gz", ".trace.bz2" };

static int compare_identities(const struct trace_process *a, const struct trace_process *b)
{
	return COMPARE(a->start_ns, b->start_ns)
		       ?: string_compare(a->host, b->host)
		       ?: COMPARE(a->pid, b->pid) ?: string_compare(a->run, b->run);
}

static bool is_chosen(const struct request *request, int64_t rank)
{
	return !request->ranks.ranges.count || (rank >= 0 && rank_set_has(&request->ranks, rank));
}

int trace_input_load(struct trace_input *input, bool salvage, struct notes *notes, struct error *err)
{
	if (input->whole.bytes)
		return 0;
	FILE *stream = file_open_input(input->path, err);

	if (!stream)
		return -1;
	if (stream == stdin)
		input->path = "standard input";
	progress_step("reading", input->path);
	int rc = trace_read(&input->whole, stream, input->path, salvage, notes, err);
	file_close(stream);
	return rc;
}

/* Adds a pipe or standard input. It can be read only once, so it is loaded whole. */
static int add_stream(struct trace_search *search, const char *path, struct error *err)
{
	struct trace_input *input = array_push(search->inputs);

	input->path = path;
	search->inputs->has_met_trace = true;
	int rc = trace_input_load(input, search->request->salvage, search->notes, err);
	input->process = input->whole.process;
	return rc;
}

/* Returns 1 for a trace, 0 for any other file, or -1. */
static int peek(struct trace_search *search, struct trace_input *input, struct error *err)
{
	FILE *stream = file_open_input(input->path, err);

	if (!stream)
		return -1;
	int found = trace_peek(&input->process, stream, input->path, search->notes->strings, err);
	search->inputs->has_met_trace |= found != 0;
	fclose(stream);
	return found;
}

/* Adds the trace that lies beside a dump, as run.trace does beside run.gz. */
static int add_beside_dump(struct trace_search *search, const char *path, struct error *err)
{
	struct strings *strings = search->notes->strings;
	FILE *stream = fopen(path, "re");
	struct process process;
	bool is_dump = stream && dump_peek(stream, strings, &process);

	file_close(stream);
	if (is_dump && !is_chosen(search->request, process.mpi_rank))
		return 0;
	if (!is_dump)
		return error_set(err, "%s: is neither a trace nor a dump that ipp has recorded", path);

	size_t stem = strlen(path) - (string_ends(path, ".gz") ? 3 : string_ends(path, ".bz2") ? 4 : 0);
	struct traceless_dump dump = { .path = path,
				       .expected = strings_format(strings, "%.*s%s", (int)stem, path,
								  *trace_suffixes),
				       .process = { .run = process.run,
						    .host = process.host,
						    .pid = (uint64_t)process.pid,
						    .start_ns = (uint64_t)process.start_ns } };

	for (size_t i = 0; i < LENGTH(trace_suffixes); i++) {
		struct trace_input input = { .path = strings_format(strings, "%.*s%s", (int)stem, path,
								    trace_suffixes[i]) };

		if (access(input.path, F_OK) != 0)
			continue;
		int found = peek(search, &input, err);
		search->inputs->has_met_trace = true;
		if (found <= 0)
			return found ?: error_set(err, "%s: is not a trace of ipp --trace", input.path);
		if (compare_identities(&input.process, &dump.process))
			return error_set(err, "%s: is left from another run than %s; record with ipp --trace",
					 input.path, path);
		*array_push(search->inputs) = input;
		return 0;
	}
	*array_push(&search->traceless) = dump;
	return 0;
}

static int add_file(struct trace_search *search, const char *path, struct error *err)
{
	struct trace_input input = { .path = path };
	struct stat file;

	if (!strcmp(path, "-") || (stat(path, &file) == 0 && !S_ISREG(file.st_mode)))
		return add_stream(search, path, err);
	int found = peek(search, &input, err);
	if (found > 0)
		*array_push(search->inputs) = input;
	return found < 0 ? -1 : found ? 0 : add_beside_dump(search, path, err);
}

static int has_trace_name(const struct dirent *entry)
{
	for (size_t i = 0; i < LENGTH(trace_suffixes); i++)
		if (*entry->d_name != '.' && string_ends(entry->d_name, trace_suffixes[i]))
			return true;
	return false;
}

/* Adds all traces in the folder, whether or not their dumps are there too. */
static int add_folder(struct trace_search *search, const char *folder, struct error *err)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, has_trace_name, alphasort), rc = 0;

	if (count < 0)
		return error_set(err, "%s: cannot open: %s", folder, strerror(errno));
	for (int i = 0; i < count; i++) {
		const char *path = strings_format(search->notes->strings, "%s%s%s", folder,
						  string_ends(folder, "/") ? "" : "/", entries[i]->d_name);

		rc = rc ?: add_file(search, path, err);
		free(entries[i]);
	}
	free(entries);
	return count ? rc : error_set(err, "%s: holds no *.trace file; record with ipp --trace", folder);
}

static int add_word(struct trace_search *search, const char *word, struct error *err)
{
	struct paths paths = { 0 };
	struct stat file;

	if (stat(word, &file) == 0 && S_ISDIR(file.st_mode))
		return add_folder(search, word, err);
	int rc = paths_expand(&paths, &word, 1, NULL, search->notes->strings, err);
	for (uint32_t i = 0; rc == 0 && i < paths.count; i++)
		rc = add_file(search, paths.items[i], err);
	for (uint32_t i = 0; i < paths.notes.count; i++)
		notes_add_sentence(search->notes, paths.notes.items[i]);
	paths_free(&paths);
	return rc;
}

static uint64_t end_ns(const struct trace_input *input)
{
	return input->process.begin_ns + input->process.duration_ns;
}

/* Sorts by rank and process, with the latest trace of each process first. */
static int compare_inputs(const void *left, const void *right, void *unused)
{
	const struct trace_input *a = left, *b = right;

	(void)unused;
	return COMPARE(a->process.rank_plus_1, b->process.rank_plus_1)
		       ?: compare_identities(&a->process, &b->process) ?: COMPARE(end_ns(b), end_ns(a));
}

static void keep_wanted(struct trace_inputs *inputs, const struct request *request, struct notes *notes)
{
	uint32_t kept = 0;
	bool is_noted = false;

	array_sort(inputs, compare_inputs, NULL);
	for (uint32_t i = 0; i < inputs->count; i++) {
		struct trace_input *input = &inputs->items[i], *latest = &inputs->items[kept - !!kept];

		if (!is_chosen(request, (int64_t)input->process.rank_plus_1 - 1)) {
			trace_free(&input->whole);
			continue;
		}
		if (!kept || compare_identities(&latest->process, &input->process)) {
			inputs->items[kept++] = *input;
			continue;
		}
		if (!is_noted && end_ns(input) != end_ns(latest)) {
			notes_add(notes,
				  "Of several traces of one process only the latest is used: %s, and not %s.",
				  latest->path, input->path);
			is_noted = true;
		}
		trace_free(&input->whole);
	}
	inputs->count = kept;
}

/* A dump may lack a trace of its own if another trace of its process is among the inputs. The library removes
 * a snapshot's trace when it writes the next, which includes it. */
static int check_traceless(const struct trace_inputs *inputs, const struct traceless_dump *dump,
			   struct error *err)
{
	for (uint32_t i = 0; i < inputs->count; i++)
		if (!compare_identities(&inputs->items[i].process, &dump->process))
			return 0;
	return error_set(
		err,
		"%s: there is no %s beside it; record with ipp --trace, and of a process's snapshots "
		"name the latest",
		dump->path, dump->expected);
}

int trace_inputs_find(struct trace_inputs *inputs, const struct request *request, struct notes *notes,
		      struct error *err)
{
	struct trace_search search = { .inputs = inputs, .request = request, .notes = notes };
	int rc = 0;

	progress_step("checking", "the inputs");
	for (uint32_t i = 0; rc == 0 && i < request->inputs.count; i++)
		rc = add_word(&search, request->inputs.items[i], err);
	if (rc == 0)
		keep_wanted(inputs, request, notes);
	for (uint32_t i = 0; rc == 0 && i < search.traceless.count; i++)
		rc = check_traceless(inputs, &search.traceless.items[i], err);
	if (rc == 0 && !inputs->count)
		rc = error_set(err, "no input is of MPI %s",
			       rank_set_phrase(&request->ranks, notes->strings));
	array_free(&search.traceless);
	return rc;
}

void trace_inputs_free(struct trace_inputs *inputs)
{
	for (uint32_t i = 0; i < inputs->count; i++)
		trace_free(&inputs->items[i].whole);
	array_free(inputs);
}
