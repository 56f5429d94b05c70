#include "analyse/transform/view_spec.h"

#include "analyse/base/progress.h"

int recipe_make(const struct recipe *recipe, struct view *view, struct error *err)
{
	const struct keys *keys = &recipe->options.keys;

	progress_step("summing", recipe->counter);
	view_build(view, recipe->run, recipe->baseline, recipe->counter, &recipe->options);
	if (merge_apply(view, &recipe->merge, recipe->options.igprof, err) < 0)
		return -1;
	if (keys->count)
		keys_regroup(keys, view, recipe->as_rows);
	if (recipe->split_recursion)
		view_split_recursion(view);
	view_name_functions(view, recipe->style);
	if (!recipe->as_rows)
		keys_extend_names(keys, view);
	return 0;
}
