#include "analyse/model/records.h"

#include "analyse/base/strings.h"

#define TEXT(type, member) offsetof(struct type, member), FIELD_TEXT, NULL
#define NUMBER(type, member) offsetof(struct type, member), FIELD_NUMBER, NULL
#define CHOICE(type, member, names) offsetof(struct type, member), FIELD_CHOICE, names

const char *const frame_kind_names[] = { "native", "generated", "marker", "kernel",
					 "region", "script",    "python", NULL };
const char *const unit_names[] = { "count", "bytes", "nanoseconds", "nanojoules", NULL };
static const char *const combine_names[] = { "sum", "max", NULL };
static const char *const method_names[] = { "exact", "sampled", NULL };

const struct field process_fields[] = {
	{ "run", TEXT(process, run) },
	{ "mpi-rank", NUMBER(process, mpi_rank) },
	{ "mpi-size", NUMBER(process, mpi_size) },
	{ "host", TEXT(process, host) },
	{ "pid", NUMBER(process, pid) },
	{ "ppid", NUMBER(process, ppid) },
	{ "start-ns", NUMBER(process, start_ns) },
	{ "snapshot", NUMBER(process, snapshot) },
	{ "duration-ns", NUMBER(process, duration_ns) },
	{ "user-ns", NUMBER(process, user_ns) },
	{ "system-ns", NUMBER(process, system_ns) },
	{ "max-rss", NUMBER(process, max_rss) },
	{ "threads", NUMBER(process, threads) },
	{ "program", TEXT(process, program) },
	{ "command", TEXT(process, command) },
	{ "end", TEXT(process, end) },
	{ "version", TEXT(process, version) },
	{ "exit-status", NUMBER(process, exit_status) },
	{ 0 },
};

const struct field labels_fields[] = {
	{ "thread", NUMBER(labels, thread) },
	{ "tid", NUMBER(labels, tid) },
	{ "thread-name", TEXT(labels, thread_name) },
	{ "region", TEXT(labels, region) },
	{ "state", TEXT(labels, state) },
	{ "path", TEXT(labels, path) },
	{ 0 },
};

const struct field object_fields[] = {
	{ "path", TEXT(object, path) },
	{ "build-id", TEXT(object, build_id) },
	{ "size", NUMBER(object, size) },
	{ "mtime-ns", NUMBER(object, mtime_ns) },
	{ "vaddr", NUMBER(object, vaddr) },
	{ "checksum", TEXT(object, checksum) },
	{ 0 },
};

const struct field stored_function_fields[] = {
	{ "start", NUMBER(stored_function, start) },
	{ "size", NUMBER(stored_function, size) },
	{ "binding", TEXT(stored_function, binding) },
	{ "resolver", NUMBER(stored_function, resolver) },
	{ "unit", TEXT(stored_function, unit) },
	{ "name", TEXT(stored_function, name) },
	{ 0 },
};

const struct field counter_fields[] = {
	{ "name", TEXT(counter, name) },
	{ "unit", CHOICE(counter, unit, unit_names) },
	{ "period", NUMBER(counter, period) },
	{ "combine", CHOICE(counter, combine, combine_names) },
	{ "method", CHOICE(counter, method, method_names) },
	{ "interval", NUMBER(counter, interval) },
	{ "error", NUMBER(counter, error) },
	{ 0 },
};

const struct field loss_fields[] = {
	{ "counter", TEXT(loss, counter) },
	{ "cause", TEXT(loss, cause) },
	{ "count", NUMBER(loss, count) },
	{ 0 },
};

const struct field heap_point_fields[] = {
	{ "time-ns", NUMBER(heap_point, time_ns) },
	{ "heap", NUMBER(heap_point, heap) },
	{ "rss", NUMBER(heap_point, rss) },
	{ 0 },
};

const struct field heap_peak_fields[] = {
	{ "time-ns", NUMBER(heap_peak, time_ns) },
	{ "heap", NUMBER(heap_peak, heap) },
	{ 0 },
};

const struct field heap_sizes_fields[] = {
	{ "min", NUMBER(heap_sizes, min) },
	{ "max", NUMBER(heap_sizes, max) },
	{ "count", NUMBER(heap_sizes, count) },
	{ "bytes", NUMBER(heap_sizes, bytes) },
	{ 0 },
};

const struct field size_bar_fields[] = {
	{ "counter", TEXT(size_bar, counter) }, { "min", NUMBER(size_bar, min) },
	{ "max", NUMBER(size_bar, max) },       { "count", NUMBER(size_bar, count) },
	{ "bytes", NUMBER(size_bar, bytes) },   { 0 },
};

const struct field resident_point_fields[] = {
	{ "time-ns", NUMBER(resident_point, time_ns) },
	{ "size", NUMBER(resident_point, size) },
	{ 0 },
};

const struct field resident_parts_fields[] = {
	{ "moment", TEXT(resident_parts, moment) },         { "time-ns", NUMBER(resident_parts, time_ns) },
	{ "size", NUMBER(resident_parts, size) },           { "peak", NUMBER(resident_parts, peak) },
	{ "files", NUMBER(resident_parts, files) },         { "ipp", NUMBER(resident_parts, ipp) },
	{ "heap", NUMBER(resident_parts, heap) },           { "free", NUMBER(resident_parts, free) },
	{ "allocator", NUMBER(resident_parts, allocator) }, { 0 },
};

const struct field recorded_axis_fields[] = {
	{ "start-ns", NUMBER(recorded_axis, start_ns) },
	{ "width-ns", NUMBER(recorded_axis, width_ns) },
	{ "bins", NUMBER(recorded_axis, bins) },
	{ 0 },
};

const struct field time_range_fields[] = {
	{ "from-ns", NUMBER(time_range, from_ns) },
	{ "to-ns", NUMBER(time_range, to_ns) },
	{ 0 },
};

const struct field time_error_fields[] = {
	{ "counter", TEXT(time_error_fact, counter) },
	{ "stack", NUMBER(time_error_fact, stack) },
	{ "estimated", NUMBER(time_error_fact, estimated) },
	{ 0 },
};

void record_clear(void *record, const struct field *fields)
{
	for (const struct field *field = fields; field->name; field++) {
		void *member = (char *)record + field->offset;

		if (field->type == FIELD_TEXT)
			*(const char **)member = NULL;
		else if (field->type == FIELD_NUMBER)
			*(int64_t *)member = ABSENT;
		else
			*(unsigned *)member = 0;
	}
}

int record_compare(const void *a, const void *b, const struct field *fields)
{
	int order = 0;

	for (const struct field *field = fields; field->name && !order; field++)
		order = field->type == FIELD_NUMBER
				? COMPARE(field_number(a, field), field_number(b, field))
				: string_compare(field_text(a, field), field_text(b, field));
	return order;
}

const char *field_text(const void *record, const struct field *field)
{
	const void *member = (const char *)record + field->offset;

	return field->type == FIELD_CHOICE ? field->choices[*(const unsigned *)member]
					   : *(const char *const *)member;
}

int64_t field_number(const void *record, const struct field *field)
{
	return *(const int64_t *)((const char *)record + field->offset);
}
