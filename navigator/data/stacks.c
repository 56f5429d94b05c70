#include "navigator/data/stacks.h"

#include <string.h>

#include "navigator/data/baseline_match.h"

struct stacks_reader {
	struct stacks *stacks;
	enum side side;
	struct strings *strings;
	ARRAY(struct function) functions;
	uint32_t *matches;       /* by function of this side, its index in the common list */
	ARRAY(uint32_t) parents; /* by frame: the frame into which it was inlined, or 0 */
};

static bool take_function(sqlite3_stmt *row, void *context)
{
	struct stacks_reader *reader = context;
	const char *role = database_text(row, 4);
	*array_push(&reader->functions) = (struct function){
		.name = strings_intern(reader->strings, database_text(row, 1)),
		.symbol = strings_intern(reader->strings, database_text(row, 2)),
		.file = strings_intern(reader->strings, database_text(row, 3)),
		/* baseline_match() compares scopes. A function without a name is known by its offset, which
		 * means something only within one build. */
		.scope = strings_format(reader->strings, "%s %s", database_text(row, 2),
					string_starts(database_text(row, 2), "@{") ? database_text(row, 5)
										   : ""),
		.role = strcmp(role, "allocator") == 0  ? ROLE_ALLOCATOR
			: strcmp(role, "profiler") == 0 ? ROLE_PROFILER
							: ROLE_PLAIN,
	};
	return sqlite3_column_int64(row, 0) == reader->functions.count;
}

static void join_functions(struct stacks_reader *reader)
{
	struct stacks *stacks = reader->stacks;
	reader->matches = baseline_match(stacks->functions.items, stacks->functions.count,
					 reader->functions.items, reader->functions.count);
	for (uint32_t i = 0; i < reader->functions.count; i++)
		if (reader->matches[i] == stacks->functions.count)
			*array_push(&stacks->functions) = reader->functions.items[i];
}

static bool take_frame(sqlite3_stmt *row, void *context)
{
	struct stacks_reader *reader = context;
	struct stacks *stacks = reader->stacks;
	const int64_t function = sqlite3_column_int64(row, 1);
	if (sqlite3_column_int64(row, 0) != stacks->frames[reader->side].count || function < 1 ||
	    function > reader->functions.count)
		return false;

	struct stack_frame frame = { reader->matches[function - 1], NO_INDEX };
	const struct code_line line = { strings_intern(reader->strings, database_text(row, 3)),
					frame.function, (uint32_t)sqlite3_column_int(row, 4),
					reader->side == SIDE_RUN ? sqlite3_column_int64(row, 2) : 0 };
	if (*line.path && line.number)
		frame.line = table_intern(&stacks->lines, &line, offsetof(struct code_line, source_id));
	*array_push(&stacks->frames[reader->side]) = frame;
	*array_push(&reader->parents) = (uint32_t)sqlite3_column_int(row, 5);
	return true;
}

static void fold_inlined(const struct stacks_reader *reader)
{
	enum { MAX_INLINE_DEPTH = 1000 }; /* a damaged file may have a cycle */
	struct stack_frame *frames = reader->stacks->frames[reader->side].items;
	const uint32_t *parents = reader->parents.items;
	for (uint32_t i = 1; i < reader->parents.count; i++) {
		uint32_t outer = i;
		for (int depth = 0;
		     parents[outer] && parents[outer] < reader->parents.count && depth < MAX_INLINE_DEPTH;
		     depth++)
			outer = parents[outer];
		frames[i] = frames[outer];
	}
}

static bool take_node(sqlite3_stmt *row, void *context)
{
	const struct stacks_reader *reader = context;
	struct stacks *stacks = reader->stacks;
	const struct stack_node node = { (uint32_t)sqlite3_column_int(row, 0),
					 (uint32_t)sqlite3_column_int(row, 1) & 0x7fffffffU,
					 sqlite3_column_int(row, 2) };
	if (node.parent >= stacks->nodes[reader->side].count ||
	    node.frame >= stacks->frames[reader->side].count)
		return false;
	*array_push(&stacks->nodes[reader->side]) = node;
	return true;
}

static int read_tables(struct stacks_reader *reader, struct database *db, struct error *err)
{
	if (database_query(db,
			   "SELECT id, name, symbol, file, role, build FROM ipp_functions LEFT JOIN"
			   " (SELECT path, max(build_id) build FROM ipp_objects GROUP BY path) ON path = "
			   "file ORDER BY id",
			   NULL, take_function, reader, err))
		return -1;
	if (!reader->functions.count)
		return error_set(err, "%s: is damaged: table 'ipp_functions' is empty", database_name(db));
	join_functions(reader);
	if (database_query(
		    db,
		    "SELECT f.id, function_id, source_id, path, line, inline_parent_id FROM ipp_frames f"
		    " LEFT JOIN ipp_sources s ON s.id = source_id ORDER BY f.id",
		    NULL, take_frame, reader, err))
		return -1;
	fold_inlined(reader);
	return database_query(db, "SELECT parent_id, frame_id, continues_parent FROM ipp_nodes ORDER BY id",
			      NULL, take_node, reader, err);
}

int stacks_read(struct stacks *stacks, enum side side, const struct run *run, struct error *err)
{
	struct stacks_reader reader = { .stacks = stacks, .side = side, .strings = run->strings };
	*array_push(&stacks->frames[side]) = (struct stack_frame){ 0, NO_INDEX };
	array_extend(&reader.parents, 1);
	array_extend(&stacks->nodes[side], 1);
	const int rc = read_tables(&reader, run->db, err);
	array_free(&reader.functions);
	array_free(&reader.parents);
	free(reader.matches);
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
