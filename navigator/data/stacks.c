#include "navigator/data/stacks.h"

#include <string.h>

#include "analyse/model/inlined.h"
#include "navigator/data/baseline_match.h"

struct stacks_reader {
	struct stacks *stacks;
	enum side side;
	const struct run *run;
	struct error *err;
	ARRAY(struct function) functions;
	uint32_t *matches;       /* by function of this side, its index in the common list */
	ARRAY(uint32_t) parents; /* by frame: the frame into which it was inlined, or 0 */
};

enum role stacks_parse_role(const char *text)
{
	return strcmp(text, "allocator") == 0  ? ROLE_ALLOCATOR
	       : strcmp(text, "profiler") == 0 ? ROLE_PROFILER
					       : ROLE_PLAIN;
}

static int read_functions(struct stacks_reader *reader)
{
	static const char sql[] = "SELECT id, name, symbol, file, role, build FROM ipp_functions LEFT JOIN"
				  " (SELECT path, max(build_id) build FROM ipp_objects GROUP BY path)"
				  " ON path = file ORDER BY id";
	struct strings *strings = reader->stacks->strings;
	struct query *query = database_select(reader->run->db, sql, NULL, reader->err);
	while (query_next(query)) {
		const char *symbol = query_text(query, 2);
		*array_push(&reader->functions) = (struct function){
			.name = strings_intern(strings, query_text(query, 1)),
			.symbol = strings_intern(strings, symbol),
			.file = strings_intern(strings, query_text(query, 3)),
			/* baseline_match() compares scopes. A function without a name is known by its offset,
			 * which means something only within one build. */
			.scope = strings_format(strings, "%s %s", symbol,
						string_starts(symbol, "@{") ? query_text(query, 5) : ""),
			.role = stacks_parse_role(query_text(query, 4)),
		};
		if (query_int(query, 0) != reader->functions.count)
			return query_refuse(query);
	}
	if (query_end(query))
		return -1;
	if (!reader->functions.count)
		return error_set(reader->err, "%s: is damaged: table 'ipp_functions' is empty",
				 database_name(reader->run->db));

	struct stacks *stacks = reader->stacks;
	reader->matches = baseline_match(stacks->functions.items, stacks->functions.count,
					 reader->functions.items, reader->functions.count);
	for (uint32_t i = 0; i < reader->functions.count; i++)
		if (reader->matches[i] == stacks->functions.count)
			*array_push(&stacks->functions) = reader->functions.items[i];
	return 0;
}

/* Returns the index of the place that the frame `inlined` is within the line of the frame `outer`. */
static uint32_t add_inlined_place(const struct stacks_reader *reader, struct stack_frame inlined,
				  struct stack_frame outer)
{
	struct stacks *stacks = reader->stacks;
	struct code_line place = { .path = strings_intern(reader->stacks->strings, "") };
	if (outer.line == NO_INDEX || !inlined.function)
		return NO_INDEX;
	if (inlined.line != NO_INDEX)
		place = stacks->lines.items[inlined.line];
	place.function = outer.function;
	place.inlined_function = inlined.function;
	place.holder = outer.line;
	return table_intern(&stacks->lines, &place, offsetof(struct code_line, source_id));
}

static void fold_inlined(const struct stacks_reader *reader)
{
	enum { MAX_INLINE_DEPTH = 1000 }; /* a damaged file may have a cycle */
	struct stacks *stacks = reader->stacks;
	struct stack_frame *frames = stacks->frames[reader->side].items;
	struct stack_frame *own = allocate(reader->parents.count, sizeof *own);
	const uint32_t *parents = reader->parents.items;
	memcpy(own, frames, reader->parents.count * sizeof *own);
	for (uint32_t i = 1; i < reader->parents.count; i++) {
		uint32_t outer = i, preferred = 0;
		for (int depth = 0;
		     parents[outer] && parents[outer] < reader->parents.count && depth < MAX_INLINE_DEPTH;
		     depth++) {
			if (!preferred && own[outer].line != NO_INDEX &&
			    inlined_prefers_source(stacks->lines.items[own[outer].line].path))
				preferred = outer;
			outer = parents[outer];
		}
		frames[i] = own[outer];
		if (outer != i)
			frames[i].inlined_place = add_inlined_place(reader, own[preferred ?: i], own[outer]);
	}
	free(own);
}

static int read_frames(struct stacks_reader *reader)
{
	static const char sql[] =
		"SELECT f.id, function_id, source_id, path, line, inline_parent_id"
		" FROM ipp_frames f LEFT JOIN ipp_sources s ON s.id = source_id ORDER BY f.id";
	struct stacks *stacks = reader->stacks;
	struct query *query = database_select(reader->run->db, sql, NULL, reader->err);
	while (query_next(query)) {
		const int64_t function = query_int(query, 1);
		if (query_int(query, 0) != reader->parents.count || function < 1 ||
		    function > reader->functions.count)
			return query_refuse(query);
		struct stack_frame frame = { reader->matches[function - 1], NO_INDEX, NO_INDEX };
		const struct code_line line = { strings_intern(reader->stacks->strings, query_text(query, 3)),
						frame.function, (uint32_t)query_int(query, 4),
						.source_id =
							reader->side == SIDE_RUN ? query_int(query, 2) : 0 };
		if (*line.path && line.number)
			frame.line =
				table_intern(&stacks->lines, &line, offsetof(struct code_line, source_id));
		*array_push(&stacks->frames[reader->side]) = frame;
		*array_push(&reader->parents) = (uint32_t)query_int(query, 5);
	}
	fold_inlined(reader);
	return query_end(query);
}

static int read_nodes(const struct stacks_reader *reader)
{
	static const char sql[] = "SELECT parent_id, frame_id, continues_parent FROM ipp_nodes ORDER BY id";
	struct query *query = database_select(reader->run->db, sql, NULL, reader->err);
	while (query_next(query)) {
		const struct stack_node node = { (uint32_t)query_int(query, 0),
						 (uint32_t)query_int(query, 1) & 0x7fffffffU,
						 query_int(query, 2) };
		if (node.parent >= reader->stacks->nodes[reader->side].count ||
		    node.frame >= reader->parents.count)
			return query_refuse(query);
		*array_push(&reader->stacks->nodes[reader->side]) = node;
	}
	return query_end(query);
}

static int read_side(struct stacks *stacks, enum side side, const struct run *run, struct error *err)
{
	struct stacks_reader reader = { .stacks = stacks, .side = side, .run = run, .err = err };
	*array_push(&stacks->frames[side]) = (struct stack_frame){ 0, NO_INDEX, NO_INDEX };
	array_extend(&reader.parents, 1);
	array_extend(&stacks->nodes[side], 1);
	const int rc = read_functions(&reader) ?: read_frames(&reader) ?: read_nodes(&reader);
	array_free(&reader.functions);
	array_free(&reader.parents);
	free(reader.matches);
	return rc;
}

int stacks_read(struct stacks *stacks, const struct run runs[SIDES], struct error *err)
{
	*stacks = (struct stacks){ .strings = strings_create() };
	for (enum side side = 0; side < SIDES; side++) {
		if (runs[side].has_tree && read_side(stacks, side, &runs[side], err)) {
			stacks_free(stacks);
			return -1;
		}
	}
	return 0;
}

void stacks_free(struct stacks *stacks)
{
	strings_destroy(stacks->strings);
	array_free(&stacks->functions);
	table_free(&stacks->lines);
	for (enum side side = 0; side < SIDES; side++) {
		array_free(&stacks->frames[side]);
		array_free(&stacks->nodes[side]);
	}
	*stacks = (struct stacks){ 0 };
}
