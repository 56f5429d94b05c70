#include "navigator/data/run.h"

#include <math.h>
#include <string.h>

#include "analyse/model/ratios.h"

const char *const facet_nouns[FACETS] = { "MPI rank", "process", "thread", "region", "state", "file" };

static bool take_counter(struct run *run, struct query *query)
{
	struct counter counter = {
		.name = query_intern(query, 1, run->strings) ?: "",
		.period = query_int(query, 3),
		.combine = strcmp(query_text(query, 4), "max") == 0 ? COMBINE_MAX : COMBINE_SUM,
		.method = strcmp(query_text(query, 5), "sampled") == 0 ? METHOD_SAMPLED : METHOD_EXACT,
		.interval = query_int(query, 6),
		.error = query_known(query, 7),
	};
	for (enum unit unit = 0; unit_names[unit]; unit++)
		if (strcmp(query_text(query, 2), unit_names[unit]) == 0)
			counter.unit = unit;
	*array_push(&run->counters) = (struct run_counter){ counter, .id = query_int(query, 0) };
	return counter.period > 0;
}

/* igprof's databases declare no units, so the unit is deduced from the counter's name. */
static bool take_summary(struct run *run, struct query *query)
{
	const char *name = query_intern(query, 0, run->strings) ?: "";
	if ((run->reported = run_find_counter(run, name)) != NO_INDEX)
		return true;

	struct counter counter = {
		.name = name,
		.unit = string_starts(name, "MEM_") ? UNIT_BYTES : UNIT_COUNT,
		.period = 1,
		.combine = string_ends(name, "_MAX") ? COMBINE_MAX : COMBINE_SUM,
	};
	const double period = query_real(query, 1) * 1e9;
	if ((strcmp(name, "PERF_TICKS") == 0 || string_starts(name, "NRG_")) && period >= 1 &&
	    period < 1e18) {
		counter.unit = name[0] == 'P' ? UNIT_NANOSECONDS : UNIT_NANOJOULES;
		counter.period = llround(period);
		counter.method = METHOD_SAMPLED;
	}
	run->reported = run->counters.count;
	*array_push(&run->counters) = (struct run_counter){ counter, .id = ABSENT };
	return true;
}

static bool take_note(struct run *run, struct query *query)
{
	*array_push(&run->notes) = query_intern(query, 0, run->strings) ?: "";
	return true;
}

static bool take_process(struct run *run, struct query *query)
{
	*array_push(&run->processes) = (struct process){
		.mpi_rank = query_known(query, 1),
		.pid = query_known(query, 2),
		.duration_ns = query_known(query, 3),
		.host = query_intern(query, 4, run->strings),
		.program = query_intern(query, 5, run->strings),
		.command = query_intern(query, 6, run->strings),
		.end = query_intern(query, 7, run->strings),
		.threads = query_known(query, 8),
		.run = query_intern(query, 9, run->strings),
		.start_ns = query_known(query, 10),
		.mpi_size = query_known(query, 11),
	};
	return query_int(query, 0) == run->processes.count;
}

static bool take_rank(struct run *run, struct query *query)
{
	*array_push(&run->ranks) = (struct mpi_rank){ query_int(query, 0), query_int(query, 1),
						      query_intern(query, 0, run->strings) ?: "" };
	run->has_summed_ranks |= !query_int(query, 1);
	return true;
}

static bool take_axis(struct run *run, struct query *query)
{
	struct time_axis *axis = &run->axis;
	*axis = (struct time_axis){ .start_ns = query_int(query, 0),
				    .width_ns = query_int(query, 1),
				    .bins = (uint32_t)query_int(query, 2),
				    .origin_ns = query_int(query, 3),
				    .end_ns = query_int(query, 4) };
	run->bins = (struct bin_range){ (uint32_t)query_int(query, 5), (uint32_t)query_int(query, 6) + 1 };
	return run->bins.first < run->bins.end && run->bins.end <= axis->bins &&
	       axis->bins <= TIME_MOST_BINS && axis->width_ns >= TIME_LEAST_WIDTH_NS &&
	       axis->width_ns <= TIME_MAX_NS / axis->bins && axis->start_ns >= 0 &&
	       axis->origin_ns >= axis->start_ns && axis->end_ns > axis->origin_ns &&
	       axis->end_ns <= TIME_MAX_NS;
}

static bool take_start_offset(struct run *run, struct query *query)
{
	*array_push(&run->start_offsets) = query_int(query, 1);
	return query_int(query, 0) == run->start_offsets.count;
}

static bool take_resident_peak(struct run *run, struct query *query)
{
	const int64_t process = query_int(query, 0);
	if (process < 1 || process > run->processes.count)
		return false;
	*array_push(&run->resident_peaks) = (struct resident_parts){
		.process = process - 1,
		.moment = "peak",
		.time_ns = query_known(query, 1),
		.size = query_known(query, 2),
		.peak = query_known(query, 3),
		.files = query_known(query, 4),
		.ipp = query_known(query, 5),
		.heap = query_known(query, 6),
		.free = query_known(query, 7),
		.allocator = query_known(query, 8),
	};
	return true;
}

static bool take_timed_counter(struct run *run, struct query *query)
{
	for (uint32_t i = 0; i < run->counters.count; i++) {
		struct run_counter *own = &run->counters.items[i];
		if (own->id == query_int(query, 0)) {
			own->is_timed = run->axis.bins;
			if (__builtin_mul_overflow(query_int(query, 1), own->counter.period,
						   &own->time_error.stack) ||
			    __builtin_mul_overflow(query_int(query, 2), own->counter.period,
						   &own->time_error.estimated))
				return false;
		}
	}
	return true;
}

static bool take_python_function(struct run *run, struct query *query)
{
	array_push(&run->python_functions)->id = (uint64_t)query_int(query, 0);
	return true;
}

static void label_process(const struct run *run, struct label *label, int64_t id)
{
	const struct process *process = &run->processes.items[id - 1];
	const char *host = process->host ? strings_format(run->strings, " on %s", process->host) : "";
	const char *program = path_base(process->program ?: "process");
	label->values[FACET_PROCESS] = strings_format(run->strings, "%lld", (long long)id);
	label->titles[FACET_PROCESS] = process->pid == ABSENT
					       ? program
					       : strings_format(run->strings, "%s, pid %lld%s", program,
								(long long)process->pid, host);
	if (process->mpi_rank == ABSENT)
		return;
	label->titles[FACET_PROCESS] =
		strings_format(run->strings, "%s, MPI rank %lld", label->titles[FACET_PROCESS],
			       (long long)process->mpi_rank);
	label->values[FACET_RANK] = strings_format(run->strings, "%lld", (long long)process->mpi_rank);
	label->titles[FACET_RANK] =
		strings_format(run->strings, "MPI rank %s%s", label->values[FACET_RANK], host);
}

static void label_thread(const struct run *run, struct label *label, long long number, const char *name)
{
	if (number > 0) {
		label->values[FACET_THREAD] = strings_format(run->strings, "%lld:%s", number, name ?: "");
		label->titles[FACET_THREAD] =
			strings_format(run->strings, "thread %lld %s", number, name ?: "");
	} else if (name) {
		label->values[FACET_THREAD] = strings_format(run->strings, ":%s", name);
		label->titles[FACET_THREAD] = strings_format(run->strings, "threads named %s", name);
	}
}

static bool take_label(struct run *run, struct query *query)
{
	static const char *const unset[FACETS] = { "no MPI rank",      "no single process",
						   "no single thread", "outside all regions",
						   "no state",         "no file" };

	struct label *label = array_push(&run->labels);
	const int64_t process = query_int(query, 1);
	if (process < 0 || process > run->processes.count)
		return false;
	label->process = (uint32_t)process;
	if (process)
		label_process(run, label, process);
	label_thread(run, label, query_int(query, 2), query_intern(query, 3, run->strings));
	label->values[FACET_REGION] = label->titles[FACET_REGION] = query_intern(query, 4, run->strings);
	label->values[FACET_STATE] = label->titles[FACET_STATE] = query_intern(query, 5, run->strings);
	label->values[FACET_PATH] = label->titles[FACET_PATH] = query_intern(query, 6, run->strings);
	for (enum facet facet = 0; facet < FACETS; facet++) {
		if (!label->values[facet] || !*label->values[facet]) {
			label->values[facet] = strings_intern(run->strings, FACET_UNSET);
			label->titles[facet] = unset[facet];
		}
	}
	return query_int(query, 0) == run->labels.count;
}

/* A split by thread, process or rank needs two values, since a single one is the whole run. A split by region
 * or state needs only one, which is then compared with the cost outside it. */
static bool facet_varies(const struct run *run, enum facet facet)
{
	const char *seen = NULL;
	for (uint32_t i = 0; i < run->labels.count; i++) {
		const char *value = run->labels.items[i].values[facet];
		if (strcmp(value, FACET_UNSET) == 0)
			continue;
		if (facet >= FACET_REGION || (seen && seen != value))
			return true;
		seen = value;
	}
	return false;
}

/* Adds the current row to the run, and returns false if the row shows that the database is damaged. */
typedef bool take_fn(struct run *run, struct query *query);

static int read_rows(struct run *run, const char *sql, take_fn *take, struct error *err)
{
	struct query *query = database_select(run->db, sql, NULL, err);
	while (query_next(query))
		if (!take(run, query))
			return query_refuse(query);
	return query_end(query);
}

static int read_optional_tables(struct run *run, struct error *err)
{
	const struct {
		const char *table, *sql;
		take_fn *take;
		bool *has_rows;
	} parts[] = {
		{ "ipp_counters",
		  "SELECT id, name, unit, period, combine, method, interval, error FROM ipp_counters ORDER "
		  "BY id",
		  take_counter, NULL },
		{ "ipp_notes", "SELECT text FROM ipp_notes ORDER BY id", take_note, NULL },
		{ "ipp_processes",
		  "SELECT id, mpi_rank, pid, duration_ns, host, program, command, ending, threads, run, "
		  "start_ns, mpi_size"
		  " FROM ipp_processes ORDER BY id",
		  take_process, NULL },
		{ "ipp_labels",
		  run->has_traffic ? "SELECT id, process_id, thread, thread_name, region, state, path FROM "
				     "ipp_labels ORDER BY id"
				   : "SELECT id, process_id, thread, thread_name, region, state, NULL FROM "
				     "ipp_labels ORDER BY id",
		  take_label, NULL },
		{ "ipp_frames",
		  "SELECT DISTINCT function_id FROM ipp_frames WHERE kind = 'python' ORDER BY 1",
		  take_python_function, NULL },
		{ "ipp_axis",
		  "SELECT start_ns, width_ns, bins, origin_ns, end_ns, first_bin, last_bin FROM ipp_axis",
		  take_axis, NULL },
		{ "ipp_process_starts", "SELECT process_id, offset_ns FROM ipp_process_starts ORDER BY 1",
		  take_start_offset, NULL },
		{ "ipp_resident_parts",
		  "SELECT process_id, time_ns, size, peak, files, ipp, heap, free, allocator"
		  " FROM ipp_resident_parts WHERE moment = 'peak' AND size > 0",
		  take_resident_peak, NULL },
		{ "ipp_timed_counters", "SELECT counter_id, stack_error, estimated FROM ipp_timed_counters",
		  take_timed_counter, NULL },
		{ "ipp_values", "SELECT 1", NULL, &run->has_tree },
		{ "ipp_empty_paths", "SELECT 1", NULL, &run->has_empty_paths },
		{ "ipp_source_lines", "SELECT 1 FROM ipp_source_lines LIMIT 1", NULL, &run->has_source },
		{ "ipp_heap_points", "SELECT 1 FROM ipp_heap_points LIMIT 1", NULL, &run->has_heap_points },
		{ "ipp_rank_values", "SELECT 1 FROM ipp_rank_values LIMIT 1", NULL, &run->has_rank_table },
		{ "ipp_sizes",
		  "SELECT EXISTS (SELECT 1 FROM ipp_rank_pairs) OR EXISTS (SELECT 1 FROM ipp_sizes WHERE "
		  "counter = '" COUNTER_MPI_BYTES "')",
		  NULL, &run->has_messages },
	};
	for (size_t i = 0; i < LENGTH(parts); i++) {
		bool present;
		int64_t found = 0;
		if (database_has_table(run->db, parts[i].table, &present, err))
			return -1;
		if (!present)
			continue;
		if (parts[i].take ? read_rows(run, parts[i].sql, parts[i].take, err)
				  : database_number(run->db, parts[i].sql, NULL, &found, err))
			return -1;
		if (parts[i].has_rows)
			*parts[i].has_rows = found;
	}
	return 0;
}

int run_open(struct run *run, struct database *db, struct strings *strings, struct error *err)
{
	*run = (struct run){ .db = db, .strings = strings };
	if (database_check_schema(db, err) || database_has_table(db, "ipp_sizes", &run->has_traffic, err) ||
	    read_optional_tables(run, err) ||
	    read_rows(run, "SELECT counter, tick_period FROM summary", take_summary, err))
		return -1;
	if (run->has_rank_table &&
	    read_rows(run, "SELECT mpi_rank, has_tree FROM ipp_ranks ORDER BY 1", take_rank, err))
		return -1;
	for (uint32_t i = 0; i < run->labels.count; i++) {
		struct label *label = &run->labels.items[i];
		label->rank = label->process
				      ? run_rank_index(run, run->processes.items[label->process - 1].mpi_rank)
				      : NO_INDEX;
	}
	for (enum facet facet = 0; facet < FACETS; facet++)
		run->varies[facet] = run->has_tree && facet_varies(run, facet);
	run->summed_runs = processes_count_runs(run->processes.items, run->processes.count) ?: 1;
	run->varies[FACET_RANK] |= run->ranks.count > 1;
	for (const struct ratio *ratio = ratios; run->has_tree && ratio->title; ratio++)
		run->has_ratios |= run_find_counter(run, ratio->numerator) != NO_INDEX &&
				   run_find_counter(run, ratio->denominator) != NO_INDEX;
	return 0;
}

void run_close(struct run *run)
{
	database_close(run->db);
	array_free(&run->counters);
	array_free(&run->notes);
	array_free(&run->processes);
	array_free(&run->labels);
	array_free(&run->ranks);
	array_free(&run->start_offsets);
	array_free(&run->resident_peaks);
	array_free(&run->python_functions);
}

uint32_t run_find_counter(const struct run *run, const char *name)
{
	for (uint32_t i = 0; i < run->counters.count; i++)
		if (strcasecmp(run->counters.items[i].counter.name, name) == 0)
			return i;
	return NO_INDEX;
}

const struct run_counter *run_ranked_counter(const struct run *run, const char *name)
{
	const uint32_t index = run && run->has_rank_table ? run_find_counter(run, name) : NO_INDEX;
	return index == NO_INDEX ? NULL : &run->counters.items[index];
}

const struct mpi_rank *run_find_rank(const struct run *run, const char *value)
{
	for (uint32_t i = 0; value && i < run->ranks.count; i++)
		if (strcmp(run->ranks.items[i].value, value) == 0)
			return &run->ranks.items[i];
	return NULL;
}

uint32_t run_rank_index(const struct run *run, int64_t number)
{
	const struct mpi_rank *ranks = run->ranks.items;
	const uint32_t count = COUNT_UP_TO(ranks, run->ranks.count, number, (uint64_t)number);
	return ranks && count && ranks[count - 1].number == number ? count - 1 : NO_INDEX;
}

bool run_shows_counter(const struct run *run, uint32_t counter)
{
	return counter == run->reported || (run->has_tree && strcmp(run->counters.items[counter].counter.name,
								    COUNTER_THREAD_STACKS) != 0);
}

bool run_is_python(const struct run *run, uint64_t id)
{
	const struct function_id *ids = run->python_functions.items;
	const uint32_t count = COUNT_UP_TO(ids, run->python_functions.count, id, id);
	return ids && count && ids[count - 1].id == id;
}

unsigned scope_filters(const struct scope *scope)
{
	unsigned count = 0;
	for (enum facet facet = 0; facet < FACETS; facet++)
		count += scope->values[facet] != NULL;
	return count;
}

bool scope_has_process(const struct scope *scope, const struct run *run, int64_t id)
{
	const char *process = scope->values[FACET_PROCESS], *rank = scope->values[FACET_RANK];
	return id >= 1 && id <= run->processes.count && (!process || strtoll(process, NULL, 10) == id) &&
	       (!rank || strtoll(rank, NULL, 10) == run->processes.items[id - 1].mpi_rank);
}

bool label_matches(const struct label *label, const char *const wanted[FACETS])
{
	for (enum facet facet = 0; facet < FACETS; facet++) {
		if (!wanted[facet])
			continue;
		if (!string_starts(label->values[facet], wanted[facet]))
			return false;
		const char next = label->values[facet][strlen(wanted[facet])];
		if (next && (facet != FACET_REGION || next != '/'))
			return false;
	}
	return true;
}
