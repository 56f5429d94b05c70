/* dump.c - the input format of ipp and igprof. This file takes the lines of a stream in turn, and finds where
 * each dump in it starts and ends; dump_reader.h says which file does the rest. */
#include "analyse/read/dump/dump.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/read/dump/dump_reader.h"

/* dump_peek() and dump_recognise() may be called on thousands of files, so they read in small steps. */
enum { PEEK_CHUNK_BYTES = 2048 };

/* Frees the state of one dump, which leaves the reader ready for the next dump in the stream. */
static void reader_reset(struct dump_reader *reader)
{
	array_free(&reader->files);
	array_free(&reader->counters);
	array_free(&reader->frames);
	for (uint32_t i = 0; i < reader->facts.count; i++)
		free(reader->facts.items[i].text);
	array_free(&reader->facts);
	for (uint32_t i = 0; i < reader->paths.count; i++)
		free(reader->paths.items[i].name);
	array_free(&reader->paths);
	array_free(&reader->indexed_frames);
	rank_set_free(&reader->summed_ranks);
	array_free(&reader->stack);
	array_free(&reader->stack_frames);
	array_free(&reader->summed_nodes);
	array_free(&reader->queue.amounts);
	array_free(&reader->queue.labels);
	array_free(&reader->queue.parts);
	array_free(&reader->pending_frames);
	array_free(&reader->pending_inlines);
	*reader = (struct dump_reader){ .input = reader->input,
					.profile = reader->profile,
					.options = reader->options };
}

static int read_header(struct dump_reader *reader, char *text, struct error *err)
{
	struct header_line header;

	reader_reset(reader);
	if (syntax_header(text, &header, err) < 0)
		return -1;
	reader->base = header.base;
	reader->tick_ns = header.tick_ns;
	record_clear(&reader->header_process, process_fields);
	reader->header_process.pid = header.pid <= INT64_MAX ? (int64_t)header.pid : ABSENT;
	reader->header_process.program = strings_intern(reader->profile->strings, path_base(header.program));
	reader->labels = reader->profile->labels.items[0];
	reader->process = ABSENT;
	reader->is_skipping = reader->options->ranks != NULL;
	reader->profile->dumps++;
	array_extend(&reader->stack, 1);
	return 0;
}

static void note_missing_axis(const struct dump_reader *reader)
{
	struct profile *profile = reader->profile;

	if (!reader->has_axis && !profile->input_without_axis &&
	    (reader->process != ABSENT || !reader->is_skipping))
		profile->input_without_axis = strings_intern(profile->strings, reader->input->name);
}

/* It is not known which processes lack a counter. If any may, a part of the ranks counts as the whole merge.
 */
static int64_t dumps_merged(const struct dump_reader *reader)
{
	bool is_whole = reader->kept_processes == reader->processes;

	for (uint32_t i = 0; i < reader->profile->columns.count; i++)
		is_whole |= reader->merged_dumps_with[i] != 0;
	return (is_whole ? reader->merged_dumps ?: reader->processes : reader->kept_processes) ?: 1;
}

/* So far the dump has counted as one. A merged dump counts as all those that went into it. */
static int count_dumps(const struct dump_reader *reader, struct error *err)
{
	struct profile *profile = reader->profile;
	const int64_t all = reader->is_merged ? dumps_merged(reader) : 1;

	if (all - 1 > PROFILE_MAX_DUMPS - (int64_t)profile->dumps) {
		reader->input->cannot_salvage = true;
		return error_set(err, "more than %d dumps are added up", PROFILE_MAX_DUMPS);
	}
	profile->dumps += (uint32_t)all - 1;
	profile->ranged_dumps += reader->is_ranged ? (uint32_t)all : 0;
	for (uint32_t i = 0; i < profile->columns.count; i++) {
		const int64_t with = reader->merged_dumps_with[i];
		const uint32_t more =
			reader->periods[i] ? (uint32_t)(with && with < all ? with : all) - 1 : 0;

		profile->columns.items[i].dumps += more;
		profile->columns.items[i].timed_dumps += reader->is_timed[i] ? more : 0;
	}
	return 0;
}

static int end_dump(struct dump_reader *reader, struct error *err)
{
	struct counter_slot slot;

	if (!reader->base)
		return error_set(err, "empty, so not a dump");
	if (reader->is_ipp && !reader->has_ended)
		return error_set(err, "truncated: the dump lacks its last line");
	if (!reader->node_lines)
		return error_set(err, "truncated or empty: nothing follows the header");
	note_missing_axis(reader);
	if (count_dumps(reader, err) < 0)
		return -1;
	/* igprof names a counter only on a node with a value, so a run without samples has none. A tick in
	 * the header shows that it was sampling CPU time. */
	if (!reader->is_ipp && !reader->counters.count && reader->tick_ns)
		return facts_find_counter(reader, "PERF_TICKS", &slot, err);
	return 0;
}

static int read_line(struct dump_reader *reader, char *text, struct error *err)
{
	if (reader->base && !string_starts(text, SYNTAX_HEADER_START))
		return nodes_read_line(reader, text, err);
	if (reader->base && end_dump(reader, err) < 0)
		return -1;
	return read_header(reader, text, err);
}

static int read_lines(struct dump_reader *reader, struct lines *lines, struct error *err)
{
	char *text;
	int rc;

	while ((rc = lines_next(lines, &text, err)) > 0)
		if (read_line(reader, text, err) < 0)
			return lines->unfinished && reader->base && !reader->input->cannot_salvage
				       ? error_set(err, "truncated: %s", err->message)
				       : -1;
	if (rc < 0 && !reader->base && lines->number == 1)
		return error_set(err, "not a readable dump: %s", err->message);
	return rc < 0 ? -1 : end_dump(reader, err);
}

static int read_dumps(struct input *input, struct error *err)
{
	struct dump_reader reader = { .input = input, .profile = input->profile, .options = input->options };

	input->lines.shorten = syntax_drop_leak_records;
	int rc = read_lines(&reader, &input->lines, err);
	if (rc < 0)
		input->failed_at =
			strings_format(input->profile->strings, "line %" PRIu64, input->lines.number);
	if (rc < 0 && input->options->salvage && !input->cannot_salvage && reader.node_lines) {
		note_missing_axis(&reader);
		count_dumps(&reader, err);
		times_salvage(&reader, err);
	}
	if (reader.node_lines > 1 && !input->cannot_salvage)
		input->hint = " (--salvage reports what comes before)";
	reader_reset(&reader);
	return rc;
}

static bool recognises(const struct input_start *start)
{
	return string_starts(start->line, SYNTAX_HEADER_START);
}

const struct input_format dump_input_format = { .name = "a dump",
						.recognises = recognises,
						.read = read_dumps };

bool dump_peek(FILE *stream, struct strings *strings, struct process *process)
{
	struct profile profile;
	struct input input = { .profile = &profile, .options = &(struct read_options){ 0 }, .name = "" };
	struct dump_reader reader = { .input = &input, .profile = &profile, .options = input.options };
	struct error ignored;
	char *text;

	profile_init(&profile, strings);
	lines_open(&input.lines, stream);
	input.lines.chunk = PEEK_CHUNK_BYTES;
	while (!profile.processes.count && profile.tree.nodes.count == 1 && !reader.is_merged)
		if (lines_next(&input.lines, &text, &ignored) <= 0 || read_line(&reader, text, &ignored) < 0)
			break;
	bool found = profile.first_dumps.count > 0;
	if (found)
		*process = profile.processes.items[0];
	reader_reset(&reader);
	lines_close(&input.lines);
	profile_free(&profile);
	return found;
}

enum dump_kind dump_recognise(FILE *stream)
{
	struct lines lines;
	struct error ignored;
	enum dump_kind kind = DUMP_NONE;
	char *text;

	lines_open(&lines, stream);
	lines.chunk = PEEK_CHUNK_BYTES;
	if (lines_next(&lines, &text, &ignored) > 0 && string_starts(text, SYNTAX_HEADER_START))
		kind = strstr(text, "ID=0 N=(merged)") ? DUMP_MERGED : DUMP_RECORDED;
	lines_close(&lines);
	return kind;
}
