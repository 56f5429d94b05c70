#include "analyse/transform/view_spec.h"

#include "analyse/base/progress.h"

int view_from_spec(const struct view_spec *spec, struct view *view, struct error *err)
{
	const struct keys *keys = &spec->options.keys;

	progress_step("summing", spec->counter);
	view_build(view, spec->run, spec->baseline, spec->counter, &spec->options);
	if (merge_apply(view, &spec->merge, spec->options.igprof, err) < 0)
		return -1;
	if (keys->count)
		keys_regroup(keys, view, spec->as_rows);
	if (spec->split_recursion)
		view_split_recursion(view);
	view_name_functions(view, spec->style);
	if (!spec->as_rows)
		keys_extend_names(keys, view);
	return 0;
}
