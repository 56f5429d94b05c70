#include "navigator/data/job_profile.h"

#include <string.h>

#include "analyse/overview/job.h"
#include "navigator/data/range.h"

/* What ipp_frames has besides a struct stack_frame. */
struct frame_place {
	uint64_t offset, symoff;
	enum frame_kind kind;
	bool has_object;
};

struct job_reader {
	struct job_profile *job;
	struct profile *profile;
	const struct run *run;
	const struct stacks *stacks;
	struct error *err;
	bool is_current;                  /* the database has the columns that came with the overview */
	ARRAY(struct frame_place) places; /* by id */
	ARRAY(uint32_t) labels;           /* of the profile, by id less 1 */
	uint32_t *nodes, *frames;         /* of the profile, by id; 0 until they are needed */
	uint32_t column;                  /* that is being read */
	int64_t period;
};

typedef bool take_fn(struct job_reader *reader, struct query *query);

static int read_rows(struct job_reader *reader, const char *sql, const struct bindings *bindings,
		     take_fn *take)
{
	struct query *query = database_select(reader->run->db, sql, bindings, reader->err);
	while (query_next(query))
		if (!take(reader, query))
			return query_refuse(query);
	return query_end(query);
}

static bool take_process(struct job_reader *reader, struct query *query)
{
	struct profile *profile = reader->profile;
	if (profile->processes.count == reader->run->processes.count)
		return false;
	struct process process = reader->run->processes.items[profile->processes.count];
	process.user_ns = query_known(query, 0);
	process.system_ns = query_known(query, 1);
	process.max_rss = query_known(query, 2);
	process.duration_ns = process.duration_ns > TIME_MAX_NS ? ABSENT : process.duration_ns;
	*array_push(&profile->processes) = process;
	return process.mpi_rank >= ABSENT && process.mpi_rank <= RANK_MAX;
}

static bool take_label(struct job_reader *reader, struct query *query)
{
	struct strings *strings = reader->profile->strings;
	const struct labels labels = { .process = query_int(query, 0) - 1,
				       .thread = query_known(query, 1),
				       .thread_name = query_intern(query, 2, strings),
				       .state = query_intern(query, 3, strings),
				       .path = query_intern(query, 4, strings) };
	*array_push(&reader->labels) = profile_labels(reader->profile, &labels);
	return labels.process >= ABSENT && labels.process < reader->profile->processes.count;
}

static bool take_frame(struct job_reader *reader, struct query *query)
{
	struct frame_place *place = array_push(&reader->places);
	*place = (struct frame_place){ (uint64_t)query_int(query, 0), (uint64_t)query_int(query, 1),
				       .has_object = query_int(query, 2) };
	for (enum frame_kind kind = 0; kind <= FRAME_PYTHON; kind++)
		place->kind = strcmp(query_text(query, 3), frame_kind_names[kind]) == 0 ? kind : place->kind;
	return true;
}

static uint32_t frame_of(struct job_reader *reader, uint32_t id)
{
	if (reader->frames[id] || id >= reader->places.count)
		return reader->frames[id];

	struct profile *profile = reader->profile;
	const struct stack_frame *own = &reader->stacks->frames[SIDE_RUN].items[id];
	const struct function *function = &reader->stacks->functions.items[own->function];
	const struct code_line *line =
		own->line == NO_INDEX ? &(struct code_line){ 0 } : &reader->stacks->lines.items[own->line];
	const struct frame_place *place = &reader->places.items[id];
	const char *name = strings_intern(profile->strings, function->symbol);
	struct object object = profile->objects.items[0];

	object.path = place->has_object ? strings_intern(profile->strings, function->file) : object.path;
	return reader->frames[id] = profile_frame(
		       profile,
		       &(struct frame){ place->offset, name, profile_object(profile, &object), .name = name,
					.symoff = place->symoff,
					.source = strings_intern(profile->strings, line->path),
					.line = line->number, .kind = place->kind, .resolved = true });
}

static uint32_t node_of(struct job_reader *reader, uint32_t id)
{
	const struct stack_node *nodes = reader->stacks->nodes[SIDE_RUN].items;
	ARRAY(uint32_t) missing = { 0 };
	for (uint32_t at = id; at && !reader->nodes[at]; at = nodes[at].parent)
		*array_push(&missing) = at;
	while (missing.count) {
		const uint32_t at = missing.items[--missing.count], frame = frame_of(reader, nodes[at].frame);
		reader->nodes[at] =
			frame ? tree_child(&reader->profile->tree, reader->nodes[nodes[at].parent], frame)
			      : 0;
	}
	array_free(&missing);
	return reader->nodes[id];
}

static bool take_value(const struct job_reader *reader, struct query *query, int column, int64_t *value)
{
	return !__builtin_mul_overflow(query_int(query, column), reader->period, value) && *value >= 0 &&
	       *value <= PROFILE_MAX_TOTAL;
}

/* A row of ipp_times also gives the amount, and one of ipp_values has no bin. */
static bool take_amount(struct job_reader *reader, struct query *query)
{
	struct profile *profile = reader->profile;
	const int64_t node = query_int(query, 0), labels = query_int(query, 1), bin = query_known(query, 4);
	struct amount amount = { .count = query_int(query, 2) };
	if (node < 0 || node >= reader->stacks->nodes[SIDE_RUN].count || labels < 1 ||
	    labels > reader->labels.count || amount.count < 0 || !take_value(reader, query, 3, &amount.value))
		return false;

	const uint32_t place = profile_place(
		profile, (struct place){ node_of(reader, (uint32_t)node), reader->labels.items[labels - 1] });
	if (bin != ABSENT)
		*array_push(&profile->columns.items[reader->column].times) =
			(struct timed_amount){ place, (uint32_t)bin, amount.count, amount.value };
	return profile_add(profile, reader->column, place, amount, &(struct error){ 0 }) == 0;
}

static bool take_rank_row(struct job_reader *reader, struct query *query)
{
	const int64_t first = query_int(query, 1), last = query_int(query, 2);
	struct rank_row *row = array_push(&reader->job->rows);
	*row = (struct rank_row){ reader->column, .rank = query_int(query, 0),
				  .is_first_thread = query_int(query, 5),
				  .bins = { (uint32_t)first, (uint32_t)last + 1 } };
	return first >= 0 && first <= last && last < reader->run->axis.bins &&
	       take_value(reader, query, 3, &row->value) && take_value(reader, query, 4, &row->mpi_value);
}

static bool take_rank_total(struct job_reader *reader, struct query *query)
{
	struct rank_block *block = array_push(&reader->profile->rank_blocks);
	bool is_sound = true;
	*block = (struct rank_block){ .rank = query_int(query, 0), .column = reader->column, .period = 1 };
	for (unsigned part = 0; part <= COST_IDLE; part++) {
		struct rank_cost cost = { .part = (enum cost_part)part };
		is_sound = is_sound && take_value(reader, query, 1 + (int)part, &cost.cumulative);
		rank_block_add(block, cost);
	}
	rank_block_finish(block);
	return is_sound;
}

#define RANK_ROWS(is_first)                                                 \
	"SELECT mpi_rank, first_bin, last_bin, value, mpi_value, " is_first \
	" FROM ipp_rank_times WHERE counter_id = :id"
#define RANK_TOTALS(idle)                                                     \
	"SELECT mpi_rank, cumulative - mpi_cumulative, mpi_cumulative, " idle \
	" FROM ipp_ranks CROSS JOIN ipp_rank_values"                          \
	" USING (mpi_rank) WHERE NOT has_tree AND counter_id = :id AND function_id = 1"

static int read_counter(struct job_reader *reader, const char *name, bool has_range)
{
	const uint32_t index = run_find_counter(reader->run, name);
	const struct run_counter *own = index == NO_INDEX ? NULL : &reader->run->counters.items[index];
	struct profile *profile = reader->profile;
	if (!own || own->id == ABSENT || own->counter.combine != COMBINE_SUM || (has_range && !own->is_timed))
		return 0;

	const struct bindings bindings = { .id = own->id,
					   .first = profile->bins.first,
					   .last = (int64_t)profile->bins.end - 1 };
	struct counter counter = own->counter;
	counter.name = strings_intern(profile->strings, name);
	reader->period = counter.period;
	if (profile_counter(profile, &counter, &reader->column, reader->err))
		return -1;
	profile->columns.items[reader->column].timed_dumps = own->is_timed;
	if (read_rows(reader,
		      own->is_timed ? "SELECT node_id, labels_id, count, value, bin FROM ipp_times WHERE "
				      "counter_id = :id AND bin BETWEEN :first AND :last"
				    : "SELECT node_id, labels_id, count, value, NULL FROM ipp_values WHERE "
				      "counter_id = :id",
		      &bindings, take_amount))
		return -1;
	if (!reader->run->has_summed_ranks || counter.unit != UNIT_NANOSECONDS)
		return 0;
	if (own->is_timed)
		return read_rows(reader, reader->is_current ? RANK_ROWS("is_first_thread") : RANK_ROWS("0"),
				 &bindings, take_rank_row);
	return read_rows(reader, reader->is_current ? RANK_TOTALS("idle_cumulative") : RANK_TOTALS("0"),
			 &bindings, take_rank_total);
}

/* The stacks that list OpenMP's constructs have no values. */
static void add_constructs(struct job_reader *reader)
{
	const struct stacks *stacks = reader->stacks;
	const struct stack_node *nodes = stacks->nodes[SIDE_RUN].items;
	uint32_t marker = 0;
	for (uint32_t node = 1; node < stacks->nodes[SIDE_RUN].count; node++) {
		if (nodes[node].parent && nodes[node].parent == marker)
			node_of(reader, node);
		else if (!nodes[node].parent &&
			 strcmp(stacks->functions.items[stacks_frame(stacks, SIDE_RUN, node)->function]
					.symbol,
				MARKER_OPENMP_CONSTRUCTS) == 0)
			marker = node;
	}
}

static void take_run(struct profile *profile, const struct run *run)
{
	for (uint32_t i = 0; i < run->resident_peaks.count; i++)
		*array_push(&profile->resident_parts) = run->resident_peaks.items[i];
	for (uint32_t i = 0; i < run->ranks.count; i++)
		if (!run->ranks.items[i].has_tree && run->ranks.items[i].number >= 0 &&
		    run->ranks.items[i].number <= RANK_MAX)
			rank_set_add(&profile->summed_ranks, run->ranks.items[i].number,
				     run->ranks.items[i].number);
	profile->lacks_rank_costs = run->has_summed_ranks;
	profile->axis = run->axis;
	for (uint32_t i = 0; i < run->processes.count; i++)
		*array_push(&profile->start_offsets) =
			i < run->start_offsets.count ? run->start_offsets.items[i] : 0;
	if (profile->bins.end && (profile->bins.first || profile->bins.end < run->axis.bins))
		profile->range = (struct time_range){ time_axis_edge_ns(&run->axis, profile->bins.first),
						      time_axis_edge_ns(&run->axis, profile->bins.end) };
}

#define LABELS(path) "SELECT process_id, thread, thread_name, state, " path " FROM ipp_labels ORDER BY id"
#define FRAMES(symoff) "SELECT object_offset, " symoff ", object_id, kind FROM ipp_frames ORDER BY id"

int job_profile_read(struct job_profile *job, const struct run *run, const struct stacks *stacks,
		     const struct scope *scope, struct strings *strings, struct error *err)
{
	struct job_reader reader = { job,
				     &job->profile,
				     run,
				     stacks,
				     err,
				     .nodes = allocate(stacks->nodes[SIDE_RUN].count, sizeof(uint32_t)),
				     .frames = allocate(stacks->frames[SIDE_RUN].count, sizeof(uint32_t)) };
	int64_t is_current = 0;

	*job = (struct job_profile){ 0 };
	profile_init(&job->profile, strings);
	array_extend(&reader.places, 1);
	int rc = database_number(run->db,
				 "SELECT count(*) FROM sqlite_master WHERE name = 'ipp_frames' AND "
				 "instr(sql, 'function_offset')",
				 NULL, &is_current, err)
			 ?: run->axis.bins ? range_find(&job->profile.bins, run, scope, err)
					   : 0;
	reader.is_current = is_current;
	take_run(&job->profile, run);
	rc = rc ?: read_rows(&reader, "SELECT user_ns, system_ns, max_rss FROM ipp_processes ORDER BY id", NULL, take_process)
		?: read_rows(&reader, run->has_traffic ? LABELS("path") : LABELS("NULL"), NULL, take_label)
		?: read_rows(&reader, is_current ? FRAMES("function_offset") : FRAMES("0"), NULL, take_frame);
	for (size_t i = 0; !rc && job_counters[i]; i++)
		rc = read_counter(&reader, job_counters[i], scope_has_range(scope));
	if (!rc && is_current)
		add_constructs(&reader);
	if (!rc && !job->profile.columns.count) /* a view needs a counter */
		rc = profile_counter(&job->profile, &(struct counter){ "NONE", .period = 1 }, &reader.column,
				     err);
	array_free(&reader.places);
	array_free(&reader.labels);
	free(reader.nodes);
	free(reader.frames);
	return rc;
}

void job_profile_free(struct job_profile *job)
{
	profile_free(&job->profile);
	array_free(&job->rows);
}
