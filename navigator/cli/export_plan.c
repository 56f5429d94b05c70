#include "navigator/cli/export_plan.h"

#include "navigator/pages/files.h"
#include "navigator/pages/routes.h"

enum { EXPORTED_FILES = 50 };

static void add(struct export_plan *plan, struct target target, bool in_both_directions)
{
	*array_push(&plan->targets) = target;
	if (in_both_directions)
		*array_push(&plan->targets) = target_with(target, PARAMETER_DIRECTION, "up");
}

static void add_overview(struct export_plan *plan, const struct page_type *type, struct target target)
{
	add(plan, target, plan->run->has_tree && (type->traits & PAGE_TAKES_DIRECTION));
	if (type->traits & PAGE_TAKES_MESSAGES)
		add(plan, target_with(target, PARAMETER_BY, "messages"), false);
	if (type->traits & PAGE_TAKES_COLOUR) {
		add(plan, target_with(target, PARAMETER_COLOUR, "state"), false);
		add(plan, target_with(target, PARAMETER_COLOUR, "function"), false);
	}
}

/* Adds the pages about the whole profile. Those that have measures come last, one measure after the other.
 * `scope` is a page that is never written, and only says which counter they are of. */
static void add_overviews(struct export_plan *plan, const struct page *scope)
{
	const struct page_type *type;
	for (size_t i = 0; (type = page_types[i]); i++)
		if (!(type->traits & PAGE_NEEDS_FUNCTION) && !type->measures && page_offers(scope, type))
			add_overview(plan, type, page_target(scope, type->name, NULL));
	for (enum measure measure = 0; plan->run->has_tree && measure < LENGTH(measure_names); measure++)
		for (size_t i = 0; (type = page_types[i]); i++)
			if (measure < type->measures && page_offers(scope, type))
				add(plan, page_with_measure(scope, type, measure), false);
}

/* Returns, for free(), whether each function of the tree has a source line. */
static bool *functions_with_lines(const struct stacks *stacks)
{
	bool *has_lines = allocate(stacks->functions.count, sizeof *has_lines);
	for (uint32_t i = 0; i < stacks->lines.count; i++)
		has_lines[stacks->lines.items[i].function] = true;
	return has_lines;
}

/* Adds the pages about each of the top functions. Those that use the call tree are added for the main counter
 * only, since they would triple the size of the other counters' pages. `tree` is NULL if the database has
 * none. */
static void add_functions(struct export_plan *plan, const struct page *scope, const struct slice *list,
			  const struct slice *tree)
{
	const bool is_main = scope->scope.counter == plan->run->reported;
	bool *has_lines = tree ? functions_with_lines(tree->stacks) : NULL;
	const struct page_type *type;
	for (uint32_t i = 0; i < list->graph.shown.count && i < plan->index.limit; i++) {
		const struct graph_row *row = slice_row(list, i, false);
		const struct function_key *key = slice_key(list, row);
		const struct graph_row *in_tree =
			tree ? slice_find_id(tree, row->function->name, key->id) : NULL;
		for (size_t k = 0; (type = page_types[k]); k++) {
			const bool uses_tree = type->traits & (PAGE_NEEDS_TREE | PAGE_WANTS_TREE);
			if (!(type->traits & PAGE_EXPORTS_FUNCTIONS) || !page_offers(scope, type) ||
			    (uses_tree && (!is_main || (tree && !in_tree))) ||
			    ((type->traits & PAGE_SHOWS_LINES) && !(in_tree && has_lines[key->id])))
				continue;
			add(plan,
			    target_to(&scope->target, type->name,
				      uses_tree && in_tree ? slice_key(tree, in_tree) : key),
			    type->traits & PAGE_TAKES_DIRECTION);
		}
	}
	if (is_main)
		plan->functions = list->graph.shown.count;
	free(has_lines);
}

/* Adds the stacks that have used each of the files with most time. */
static int add_files(struct export_plan *plan, struct page *scope, struct error *err)
{
	struct file_costs files = { 0 };
	const int rc = files_read(&files, scope, err);
	for (uint32_t i = 0; i < files.all.count && i < EXPORTED_FILES; i++)
		add(plan, files_target(scope, &files.all.items[i]), true);
	table_free(&files.all);
	return rc;
}

static int add_counter(struct export_plan *plan, uint32_t counter, struct error *err)
{
	struct page scope = { .store = plan->store, .run = plan->run, .scope.counter = counter };
	scope.target = page_with_counter(&scope, scope.target, counter);
	const struct slice *list = page_slice(&scope, counter, false, err);
	const struct slice *tree =
		list && plan->run->has_tree ? page_slice(&scope, counter, true, err) : NULL;
	bool is_read = list && (tree || !plan->run->has_tree);
	if (is_read) {
		add_overviews(plan, &scope);
		add_functions(plan, &scope, list, tree);
	}
	if (tree && counter == run_find_counter(plan->run, COUNTER_IO_TIME))
		is_read = add_files(plan, &scope, err) == 0;
	page_drop_slices(&scope);
	return is_read ? 0 : -1;
}

int export_plan_make(struct export_plan *plan, struct error *err)
{
	for (uint32_t counter = 0; counter < plan->run->counters.count; counter++)
		if (run_shows_counter(plan->run, counter) && add_counter(plan, counter, err))
			return -1;
	for (uint32_t i = 0; i < plan->targets.count; i++)
		*array_push(&plan->index.hashes) = target_hash(&plan->targets.items[i]);
	array_sort(&plan->index.hashes, compare_first_uint64, NULL);
	return 0;
}
