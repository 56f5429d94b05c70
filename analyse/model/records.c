#include "analyse/model/records.h"

#include "analyse/base/strings.h"

#define TEXT(name, type, member)                                      \
	{                                                             \
		name, offsetof(struct type, member), FIELD_TEXT, NULL \
	}
#define NUMBER(name, type, member)                                      \
	{                                                               \
		name, offsetof(struct type, member), FIELD_NUMBER, NULL \
	}
#define CHOICE(name, type, member, names)                                \
	{                                                                \
		name, offsetof(struct type, member), FIELD_CHOICE, names \
	}

const char *const frame_kind_names[] = {
	"native", "generated", "marker", "kernel", "region", "script", NULL
};
const char *const unit_names[] = { "count", "bytes", "nanoseconds", "nanojoules", NULL };
static const char *const combine_names[] = { "sum", "max", NULL };
static const char *const method_names[] = { "exact", "sampled", NULL };

const struct field process_fields[] = {
	TEXT("run", process, run),
	NUMBER("mpi-rank", process, mpi_rank),
	NUMBER("mpi-size", process, mpi_size),
	TEXT("host", process, host),
	NUMBER("pid", process, pid),
	NUMBER("ppid", process, ppid),
	NUMBER("start-ns", process, start_ns),
	NUMBER("snapshot", process, snapshot),
	NUMBER("duration-ns", process, duration_ns),
	NUMBER("user-ns", process, user_ns),
	NUMBER("system-ns", process, system_ns),
	NUMBER("max-rss", process, max_rss),
	NUMBER("threads", process, threads),
	TEXT("program", process, program),
	TEXT("command", process, command),
	TEXT("end", process, end),
	TEXT("version", process, version),
	{ 0 },
};

const struct field labels_fields[] = {
	NUMBER("thread", labels, thread),
	NUMBER("tid", labels, tid),
	TEXT("thread-name", labels, thread_name),
	TEXT("region", labels, region),
	TEXT("state", labels, state),
	{ 0 },
};

const struct field object_fields[] = {
	TEXT("path", object, path),     TEXT("build-id", object, build_id),
	NUMBER("size", object, size),   NUMBER("mtime-ns", object, mtime_ns),
	NUMBER("vaddr", object, vaddr), { 0 },
};

const struct field counter_fields[] = {
	TEXT("name", counter, name),
	CHOICE("unit", counter, unit, unit_names),
	NUMBER("period", counter, period),
	CHOICE("combine", counter, combine, combine_names),
	CHOICE("method", counter, method, method_names),
	NUMBER("interval", counter, interval),
	NUMBER("error", counter, error),
	{ 0 },
};

const struct field loss_fields[] = {
	TEXT("counter", loss, counter),
	TEXT("cause", loss, cause),
	NUMBER("count", loss, count),
	{ 0 },
};

const struct field heap_point_fields[] = {
	NUMBER("time-ns", heap_point, time_ns),
	NUMBER("heap", heap_point, heap),
	NUMBER("rss", heap_point, rss),
	{ 0 },
};

const struct field heap_peak_fields[] = {
	NUMBER("time-ns", heap_peak, time_ns),
	NUMBER("heap", heap_peak, heap),
	{ 0 },
};

const struct field heap_sizes_fields[] = {
	NUMBER("min", heap_sizes, min),
	NUMBER("max", heap_sizes, max),
	NUMBER("count", heap_sizes, count),
	NUMBER("bytes", heap_sizes, bytes),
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
