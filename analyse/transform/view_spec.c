#include "analyse/transform/view_spec.h"

#include "analyse/base/progress.h"

/* Gives the n-th occurrence of a function in a stack, from the second on, a function of its own: name'n.
 * No node may be added afterwards. */
static void split_recursion(struct view *view)
{
	struct recurrence {
		uint32_t original, level, function;
	};
	TABLE(struct recurrence) recurrences = { 0 };
	ARRAY(uint32_t) originals = { 0 }; /* by depth */
	uint32_t *open = allocate(view->functions.count, sizeof(*open));

	for (struct tree_walk walk = { 0 }; tree_step(&view->tree, &walk) && walk.node;) {
		uint32_t *key = &view->tree.nodes.items[walk.node].key;

		array_extend(&originals, (size_t)walk.depth + 1);
		if (walk.leaving) {
			open[originals.items[walk.depth]]--;
			continue;
		}
		originals.items[walk.depth] = *key;
		struct recurrence recurrence = { *key, ++open[*key], 0 };
		if (recurrence.level == 1)
			continue;
		uint32_t *numbered =
			&table_entry(&recurrences, &recurrence, offsetof(struct recurrence, function))
				 ->function;
		if (!*numbered) {
			struct function function = view->functions.items[*key];

			function.symbol =
				strings_format(view->strings, "%s'%u", function.symbol, recurrence.level);
			function.alias = NULL;
			*numbered = view_function(view, &function);
		}
		*key = *numbered;
	}
	table_free(&recurrences);
	array_free(&originals);
	free(open);
}

static void name_functions(struct view *view, enum name_style style)
{
	for (uint32_t i = 0; i < view->functions.count; i++) {
		struct function *function = &view->functions.items[i];

		progress_count(i, view->functions.count);
		function->name =
			demangle(function->symbol, function->kind == FRAME_PYTHON ? NAMES_MANGLED : style,
				 view->strings);
	}
}

bool view_spec_fits_rank_totals(const struct view_spec *spec)
{
	const struct view_options *options = &spec->options;

	return spec->as_rows && keys_have(&options->keys, KEY_HOST) &&
	       options->keys.count == 1U + keys_have(&options->keys, KEY_RANK) && !options->igprof &&
	       !options->no_filter && !options->use_peak;
}

static int check_rank_totals(const struct view_spec *spec, const struct profile *profile, struct error *err)
{
	return view_needs_rank_totals(profile, &spec->options.keys) &&
			       (profile->lacks_rank_costs || !view_spec_fits_rank_totals(spec))
		       ? profile_refuse_summed(profile, err)
		       : 0;
}

int view_from_spec(const struct view_spec *spec, struct view *view, struct error *err)
{
	const struct keys *keys = &spec->options.keys;

	progress_step("summing", spec->counter);
	view_build(view, spec->run, spec->baseline, spec->counter, &spec->options);
	if (check_rank_totals(spec, spec->run, err) < 0 || check_rank_totals(spec, spec->baseline, err) < 0 ||
	    merge_apply(view, &spec->merge, spec->options.igprof, err) < 0)
		return -1;
	if (keys->count)
		keys_regroup(keys, view, spec->as_rows);
	if (spec->split_recursion)
		split_recursion(view);
	name_functions(view, spec->style);
	if (!spec->as_rows)
		keys_extend_names(keys, view);
	return 0;
}
