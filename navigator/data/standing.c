#include "navigator/data/standing.h"

#include <string.h>

struct standing_reader {
	struct standing *standing;
	const struct run *run;
	const struct stacks *stacks;
	ARRAY(uint32_t) way; /* the recorded nodes of one stack, the innermost first */
	ARRAY(struct standing_thread) threads;
	bool *has_stacks; /* by id of process */
};

static uint32_t add_function(const struct standing_reader *reader, struct stack_frame frame)
{
	struct function function = reader->stacks->functions.items[frame.function];
	if (frame.line != NO_INDEX) {
		function.source = reader->stacks->lines.items[frame.line].path;
		function.line = reader->stacks->lines.items[frame.line].number;
	}
	/* The scopes of the stacks serve to match a baseline, and leave out the binary. */
	function.scope = function.file;
	const uint32_t index = view_function(&reader->standing->view, &function);
	array_extend(&reader->standing->ids, (size_t)index + 1);
	reader->standing->ids.items[index] = frame.function;
	return index;
}

static uint32_t add_stack(struct standing_reader *reader, uint32_t recorded)
{
	const struct stack_node *nodes = reader->stacks->nodes[SIDE_RUN].items;
	uint32_t node = 0;
	for (; recorded; recorded = nodes[recorded].parent)
		*array_push(&reader->way) = recorded;
	while (reader->way.count) {
		const struct stack_frame frame =
			*stacks_frame(reader->stacks, SIDE_RUN, reader->way.items[--reader->way.count]);
		if (reader->stacks->functions.items[frame.function].role != ROLE_PROFILER)
			node = tree_child(&reader->standing->view.tree, node, add_function(reader, frame));
	}
	return node;
}

static void add_thread(struct standing_reader *reader, uint32_t recorded, const struct label *label,
		       int64_t count)
{
	const struct run *run = reader->run;
	struct strings *strings = reader->standing->view.strings;
	const struct process *process = label->process ? &run->processes.items[label->process - 1] : NULL;
	const char *name = strchr(label->values[FACET_THREAD], ':');
	*array_push(&reader->threads) = (struct standing_thread){
		.node = add_stack(reader, recorded),
		.count = count,
		.rank = process ? process->mpi_rank : ABSENT,
		.thread = strtoll(label->values[FACET_THREAD], NULL, 10) ?: ABSENT,
		.name = name && name[1] ? strings_intern(strings, name + 1) : NULL,
		.process = process && run->processes.count > 1
				   ? strings_format(strings, "%s[%lld]",
						    path_base(process->program ?: "process"),
						    (long long)process->pid)
				   : NULL,
	};
	reader->standing->threads += count;
	reader->standing->processes += !reader->has_stacks[label->process];
	reader->has_stacks[label->process] = true;
}

int standing_read(struct standing *standing, const struct run *run, const struct stacks *stacks,
		  const struct scope *scope, struct strings *strings, struct error *err)
{
	const struct run_counter *own = &run->counters.items[scope->counter];
	struct standing_reader reader = { standing, run, stacks,
					  .has_stacks =
						  allocate((size_t)run->processes.count + 1, sizeof(bool)) };
	*standing = (struct standing){ 0 };
	view_init(&standing->view, strings, &own->counter);
	struct query *query = database_select(
		run->db, "SELECT node_id, labels_id, value FROM ipp_values WHERE counter_id = :id",
		&(struct bindings){ .id = own->id }, err);
	bool is_sound = true;
	while (is_sound && query_next(query)) {
		const uint32_t node = (uint32_t)query_int(query, 0),
			       label = (uint32_t)query_int(query, 1) - 1;
		const int64_t count = query_int(query, 2);
		is_sound = node < stacks->nodes[SIDE_RUN].count && label < run->labels.count && count >= 0 &&
			   count <= INT32_MAX;
		if (is_sound && count && label_matches(&run->labels.items[label], scope->values))
			add_thread(&reader, node, &run->labels.items[label], count);
	}
	const int rc = is_sound ? query_end(query) : query_refuse(query);
	if (rc == 0)
		standing->groups =
			thread_groups_find(&standing->view, reader.threads.items, reader.threads.count);
	array_free(&reader.way);
	array_free(&reader.threads);
	free(reader.has_stacks);
	return rc;
}

void standing_free(struct standing *standing)
{
	view_free(&standing->view);
	array_free(&standing->ids);
	array_free(&standing->groups);
}
