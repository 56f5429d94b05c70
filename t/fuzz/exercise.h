/* exercise.h - what libFuzzer's targets share; `make fuzz` runs them.
 * Whatever a reader accepts must go through any report, and must come back unchanged from a merged dump. */
#ifndef T_FUZZ_EXERCISE_H
#define T_FUZZ_EXERCISE_H

#include <string.h>
#include <zlib.h>

#include "analyse/driver/analysis.h"
#include "analyse/formats.h"
#include "analyse/read/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct bytes {
	char *data;
	size_t size;
};

static void require(bool holds, const char *complaint)
{
	if (!holds) {
		fprintf(stderr, "%s\n", complaint);
		abort();
	}
}

static int read_bytes(struct profile *profile, struct bytes bytes, const struct read_options *options,
		      struct error *err)
{
	FILE *stream = fmemopen(bytes.data, bytes.size, "r");

	require(stream, "no stream");
	int rc = input_read(profile, stream, "input", options, err);
	fclose(stream);
	return rc;
}

static struct bytes write_bytes(const struct profile *profile, const struct request *request)
{
	struct bytes bytes;
	struct output out = { .stream = open_memstream(&bytes.data, &bytes.size), .name = "memory" };
	struct notes notes = { .strings = profile->strings };
	struct error err;

	require(out.stream, "no stream");
	/* These refuse some counters, or a profile without a match. */
	const struct format *format = request->format;
	bool may_refuse = format->data == DATA_LIVE_COUNTER || format->data == DATA_REGIONS ||
			  format == &list_format || format == &imbalance_format ||
			  format == &callgrind_format;
	require(run_report(&(struct loaded_profiles){ .run = *profile, .baseline = *profile }, request,
			   &notes, &out, &err) == 0 ||
			may_refuse,
		err.message);
	fclose(out.stream);
	notes_free(&notes);
	return bytes;
}

/* The bits of `variant` choose the format and options. One report per input leaves the time to the readers.
 */
static void write_report(const struct profile *profile, size_t variant)
{
	struct request request = {
		.counter = profile->columns.items[variant / 16 % profile->columns.count].counter.name,
		.options = { .igprof = variant & 1, .calls = true, .paths = true, .count = 3 },
		.demangle = true,
		.inlines = !(variant & 1),
		.baseline = variant & 2 ? "itself" : NULL,
		.selection = { .patterns[FILTER_HIDE] = variant & 4 ? "e" : NULL,
			       .fold_templates = variant & 4 },
	};

	request.format = formats[variant / 4096 % (LENGTH(formats) - 1)];
	request.options.argument = request.format == &call_graph_format ? "dot" : "a";
	if ((variant & 8) && format_takes_keys(request.format))
		request.keys = (struct keys){ { KEY_THREAD, KEY_PATH, KEY_OBJECT, KEY_FUNCTION }, 4 };
	if (format_shows_traffic(request.format)) {
		request.baseline = NULL;
		if (profile_find_column(profile, format_counter(request.format)))
			free(write_bytes(profile, &request).data);
	}
	if (request.format->write && request.format != &db_format && request.format != &merged_format &&
	    !format_shows_one_run(request.format))
		free(write_bytes(profile, &request).data);
}

static void check_round_trip(const struct profile *profile)
{
	struct request merge = { .format = &merged_format };
	struct bytes first = write_bytes(profile, &merge);
	struct profile again;
	struct error err;

	profile_init(&again, profile->strings);
	require(read_bytes(&again, first, &(struct read_options){ 0 }, &err) == 0, err.message);
	require(again.tree.nodes.count == profile->tree.nodes.count, "the number of stacks changed");
	struct bytes second = write_bytes(&again, &merge);
	require(first.size == second.size && !memcmp(first.data, second.data, first.size),
		"the merged dump changed");
	free(first.data);
	free(second.data);
	profile_free(&again);
}

/* The content picks the reader, so the seeds in a target's folder decide which one it exercises. */
static int exercise(const uint8_t *data, size_t size, const char *binary)
{
	struct strings *strings = strings_create();
	struct profile profile;
	struct error err;

	profile_init(&profile, strings);
	if (size &&
	    read_bytes(&profile, (struct bytes){ (char *)data, size },
		       &(struct read_options){ .salvage = true, .binary = binary }, &err) == 0 &&
	    input_finish(&profile, &err) == 0 && profile.columns.count) {
		write_report(&profile, crc32_z(0, data, size));
		check_round_trip(&profile);
	}
	profile_free(&profile);
	strings_destroy(strings);
	return 0;
}

#endif
