/* dump.c - libFuzzer's target for the dump reader; `make fuzz` runs it.
 * Whatever the reader accepts must go through every report, and must come back unchanged from a merged dump.
 */
#include <string.h>

#include "analyse/read/dump.h"
#include "analyse/report/report.h"
#include "analyse/transform/functions.h"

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

static int read_bytes(struct profile *profile, struct bytes bytes, bool salvage, struct error *err)
{
	FILE *stream = fmemopen(bytes.data, bytes.size, "r");

	require(stream, "no stream");
	int rc = dump_read(profile, stream, "input", &(struct read_options){ .salvage = salvage }, err);
	fclose(stream);
	return rc;
}

static struct bytes write_bytes(const char *format, const struct report *report)
{
	struct bytes bytes;
	struct output out = { .stream = open_memstream(&bytes.data, &bytes.size), .name = "memory" };
	struct error err;

	require(out.stream, "no stream");
	require(format_named(format)->write(report, &out, &err) == 0, err.message);
	fclose(out.stream);
	return bytes;
}

static void write_reports(const struct profile *profile, uint32_t column, bool igprof)
{
	struct report_options options = { .igprof = igprof, .calls = true, .paths = true, .top = 3 };
	struct notes notes = { .strings = profile->strings };
	struct view view;

	notes_collect(&notes, profile, column, true, "");
	view_build(&view, profile, NULL, profile->columns.items[column].counter.name,
		   &(struct view_options){ .igprof = igprof, .inlines = !igprof });
	if (igprof)
		view_split_recursion(&view);
	view_name_functions(&view, igprof ? NAMES_CXXFILT : NAMES_READABLE);
	for (const struct format *format = formats; format->name; format++)
		if (!(format->traits & (FORMAT_NAMES_OUTPUT | FORMAT_NO_VIEW)))
			free(write_bytes(format->name, &(struct report){ profile, &view, &notes, &options })
				     .data);
	view_free(&view);
	notes_free(&notes);
}

static void check_round_trip(const struct profile *profile)
{
	struct bytes first = write_bytes("--merge", &(struct report){ .profile = profile });
	struct profile again;
	struct error err;

	profile_init(&again, profile->strings);
	require(read_bytes(&again, first, false, &err) == 0, err.message);
	require(again.tree.nodes.count == profile->tree.nodes.count, "the number of stacks changed");
	struct bytes second = write_bytes("--merge", &(struct report){ .profile = &again });
	require(first.size == second.size && !memcmp(first.data, second.data, first.size),
		"the merged dump changed");
	free(first.data);
	free(second.data);
	profile_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct strings *strings = strings_create();
	struct profile profile;
	struct error err;

	profile_init(&profile, strings);
	if (size && read_bytes(&profile, (struct bytes){ (char *)data, size }, true, &err) == 0 &&
	    profile.columns.count) {
		write_reports(&profile, (uint32_t)(size / 2 % profile.columns.count), size % 2);
		check_round_trip(&profile);
	}
	profile_free(&profile);
	strings_destroy(strings);
	return 0;
}
