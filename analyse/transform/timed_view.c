#include "analyse/transform/timed_view.h"

#include "analyse/model/times.h"

int timed_view_init(struct timed_view *timed, const struct view_spec *spec, struct error *err)
{
	const struct profile *profile = spec->run;
	struct view_spec own = *spec;

	*timed = (struct timed_view){ .profile = profile,
				      .column = profile_find_counter(profile, spec->counter) };
	if (!times_cover(profile, &profile->columns.items[timed->column]))
		return error_set(err, "%s is known only for the whole run, and has no times", spec->counter);
	own.options.maps_nodes = true;
	if (view_from_spec(&own, &timed->view, err) < 0)
		return -1;
	struct timed_list list = times_list(profile, timed->column, NULL);
	for (const struct timed_amount *item = list.items; item < list.items + list.count; item++) {
		struct place place = profile->places.items[item->place];
		uint32_t node = timed->view.mapped_nodes.items[place.node];

		if (node != NO_INDEX && item->value)
			*array_push(&timed->costs) =
				(struct timed_cost){ item->bin, node, place.labels,
						     item->value / timed->view.counter.period };
	}
	array_free(&list);
	return 0;
}

void timed_view_free(struct timed_view *timed)
{
	view_free(&timed->view);
	array_free(&timed->costs);
}
