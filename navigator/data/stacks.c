#include "navigator/data/stacks.h"

#include <string.h>

#include "navigator/data/baseline_match.h"

struct reading {
	struct stacks *stacks;
	enum side side;
	struct strings *strings;
	ARRAY(struct function) functions;
	uint32_t *pairs;         /* by function of this side, its index in the common list */
	ARRAY(uint32_t) parents; /* by frame, where it was inlined */
};

static bool take_function(sqlite3_stmt *row, void *context)
{
	struct reading *reading = context;
	const char *role = database_text(row, 4);
	*array_push(&reading->functions) = (struct function){
		.name = strings_intern(reading->strings, database_text(row, 1)),
		.symbol = strings_intern(reading->strings, database_text(row, 2)),
		.file = strings_intern(reading->strings, database_text(row, 3)),
		/* An offset means something only within one build. */
		.scope = strings_format(reading->strings, "%s %s", database_text(row, 2),
					string_starts(database_text(row, 2), "@{") ? database_text(row, 5)
										   : ""),
		.role = strcmp(role, "allocator") == 0  ? ROLE_ALLOCATOR
			: strcmp(role, "profiler") == 0 ? ROLE_PROFILER
							: ROLE_PLAIN,
	};
	return sqlite3_column_int64(row, 0) == reading->functions.count;
}

static struct identity *identities(const struct function *functions, uint32_t count)
{
	struct identity *all = allocate(count, sizeof *all);
	for (uint32_t i = 0; i < count; i++)
		all[i] = (struct identity){ functions[i].scope, functions[i].file };
	return all;
}

static void join_functions(struct reading *reading)
{
	struct stacks *stacks = reading->stacks;
	struct identity *known = identities(stacks->functions.items, stacks->functions.count);
	struct identity *fresh = identities(reading->functions.items, reading->functions.count);
	reading->pairs = matching_pairs(known, stacks->functions.count, fresh, reading->functions.count);
	for (uint32_t i = 0; i < reading->functions.count; i++) {
		if (reading->pairs[i] == NO_INDEX) {
			reading->pairs[i] = stacks->functions.count;
			*array_push(&stacks->functions) = reading->functions.items[i];
		}
	}
	free(fresh);
	free(known);
}

static bool take_frame(sqlite3_stmt *row, void *context)
{
	struct reading *reading = context;
	struct stacks *stacks = reading->stacks;
	const int64_t function = sqlite3_column_int64(row, 1);
	if (sqlite3_column_int64(row, 0) != stacks->frames[reading->side].count || function < 1 ||
	    function > reading->functions.count)
		return false;

	struct stack_frame frame = { reading->pairs[function - 1], NO_INDEX };
	const struct code_line line = { strings_intern(reading->strings, database_text(row, 3)),
					frame.function, (uint32_t)sqlite3_column_int(row, 4),
					reading->side == SIDE_RUN ? sqlite3_column_int64(row, 2) : 0 };
	if (*line.path && line.number)
		frame.line = table_intern(&stacks->lines, &line, offsetof(struct code_line, source_id));
	*array_push(&stacks->frames[reading->side]) = frame;
	*array_push(&reading->parents) = (uint32_t)sqlite3_column_int(row, 5);
	return true;
}

static void fold_inlined(const struct reading *reading)
{
	enum { MAX_INLINE_DEPTH = 1000 }; /* against a damaged file's cycle */
	struct stack_frame *frames = reading->stacks->frames[reading->side].items;
	const uint32_t *parents = reading->parents.items;
	for (uint32_t i = 1; i < reading->parents.count; i++) {
		uint32_t outer = i;
		for (int depth = 0;
		     parents[outer] && parents[outer] < reading->parents.count && depth < MAX_INLINE_DEPTH;
		     depth++)
			outer = parents[outer];
		frames[i] = frames[outer];
	}
}

static bool take_node(sqlite3_stmt *row, void *context)
{
	const struct reading *reading = context;
	struct stacks *stacks = reading->stacks;
	const struct stack_node node = { (uint32_t)sqlite3_column_int(row, 0),
					 (uint32_t)sqlite3_column_int(row, 1) & 0x7fffffffU,
					 sqlite3_column_int(row, 2) };
	if (node.parent >= stacks->nodes[reading->side].count ||
	    node.frame >= stacks->frames[reading->side].count)
		return false;
	*array_push(&stacks->nodes[reading->side]) = node;
	return true;
}

static int read_tables(struct reading *reading, struct database *db, struct error *err)
{
	if (database_query(db,
			   "SELECT id, name, symbol, file, role, build FROM ipp_functions LEFT JOIN"
			   " (SELECT path, max(build_id) build FROM ipp_objects GROUP BY path) ON path = "
			   "file ORDER BY id",
			   NULL, take_function, reading, err))
		return -1;
	if (!reading->functions.count)
		return error_set(err, "%s: is damaged: table 'ipp_functions' is empty", database_name(db));
	join_functions(reading);
	if (database_query(
		    db,
		    "SELECT f.id, function_id, source_id, path, line, inline_parent_id FROM ipp_frames f"
		    " LEFT JOIN ipp_sources s ON s.id = source_id ORDER BY f.id",
		    NULL, take_frame, reading, err))
		return -1;
	fold_inlined(reading);
	return database_query(db, "SELECT parent_id, frame_id, continues_parent FROM ipp_nodes ORDER BY id",
			      NULL, take_node, reading, err);
}

int stacks_read(struct stacks *stacks, enum side side, const struct run *run, struct error *err)
{
	struct reading reading = { .stacks = stacks, .side = side, .strings = run->strings };
	*array_push(&stacks->frames[side]) = (struct stack_frame){ 0, NO_INDEX };
	array_extend(&reading.parents, 1);
	array_extend(&stacks->nodes[side], 1);
	const int rc = read_tables(&reading, run->db, err);
	array_free(&reading.functions);
	array_free(&reading.parents);
	free(reading.pairs);
	return rc;
}

void stacks_free(struct stacks *stacks)
{
	array_free(&stacks->functions);
	table_free(&stacks->lines);
	for (enum side side = 0; side < SIDES; side++) {
		array_free(&stacks->frames[side]);
		array_free(&stacks->nodes[side]);
	}
	*stacks = (struct stacks){ 0 };
}
