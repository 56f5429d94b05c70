/* dump.c - libFuzzer's target for dumps. */
#include <sys/mman.h>
#include <unistd.h>

#include "analyse/trace/sampled.h"
#include "t/fuzz/exercise.h"

/* Loads the bytes for the request and writes its report. Returns no data if either step refuses them. */
static struct bytes analyse_bytes(struct bytes input, struct request request, struct error *err)
{
	struct notes notes = { .strings = strings_create() };
	struct loaded_profiles loaded;
	struct bytes bytes;
	struct output out = { .stream = open_memstream(&bytes.data, &bytes.size), .name = "memory" };
	int fd = memfd_create("input", 0);
	const char *path = strings_format(notes.strings, "/proc/self/fd/%d", fd);

	require(out.stream && write(fd, input.data, input.size) == (ssize_t)input.size, "no file");
	request.inputs = (struct words){ &path, 1, 0 };
	int rc = loaded_profiles_read(&loaded, &request, notes.strings, err)
			 ?: run_report(&loaded, &request, &notes, &out, err);
	fclose(out.stream);
	close(fd);
	loaded_profiles_free(&loaded);
	notes_free(&notes);
	strings_destroy(notes.strings);
	if (rc == 0)
		return bytes;
	free(bytes.data);
	return (struct bytes){ 0 };
}

/* Whatever --merge writes must be readable, together with its times. */
static void check_merge(struct bytes input, struct request request)
{
	struct error err;
	struct bytes first = analyse_bytes(input, request, &err);

	if (!first.data)
		return;
	struct bytes second = analyse_bytes(first, (struct request){ .format = &merged_format }, &err);
	require(second.data, err.message);
	free(second.data);
	free(first.data);
}

/* Times are placed by the loader, so this takes the whole way that a command takes. */
static void exercise_times(struct bytes input, size_t variant)
{
	const struct format *const timed[] = { &timeline_format,      &sampled_trace_format, &sql_format,
					       &summary_format,       &imbalance_format,     &flame_format,
					       &thread_stacks_format, &overview_format };
	struct request request = { .format = timed[(variant >> 8) % LENGTH(timed)],
				   .counter = variant & 8 ? "MEM_LIVE" : NULL,
				   .salvage = variant & 16 };
	struct error err;

	if (variant & 32)
		request.from = (struct time_spec){ "30%", true, 0.3 };
	free(analyse_bytes(input, request, &err).data);
	request.format = &merged_format;
	request.is_partial = variant & 64;
	check_merge(input, request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (memmem(data, size, "ipp:time-axis", strlen("ipp:time-axis")))
		exercise_times((struct bytes){ (char *)data, size }, crc32_z(0, data, size));
	return exercise(data, size, NULL);
}
