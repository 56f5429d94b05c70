#include "navigator/data/mpi_marks.h"

#include "analyse/transform/mpi.h"
#include "analyse/transform/spending.h"

/* The analyser's rules take a profile. This one borrows the view's tree, and has a frame and an object for
 * each function. */
static struct profile borrow_profile(const struct view *view)
{
	struct profile profile = { .tree = view->tree };
	for (uint32_t i = 0; i < view->functions.count; i++) {
		const struct function *function = &view->functions.items[i];
		array_push(&profile.objects)->path = function->file;
		*array_push(&profile.frames) = (struct frame){ .object = i, .name = function->symbol };
	}
	return profile;
}

/* Frees what was made for the profile, and passes the marks on. */
static void *give_back(struct profile *profile, void *marks)
{
	array_free(&profile->objects);
	array_free(&profile->frames);
	array_free(&profile->labels);
	array_free(&profile->places);
	return marks;
}

bool *mpi_marks_nodes(const struct slice *slice)
{
	struct profile profile = borrow_profile(&slice->view);
	return give_back(&profile, mpi_mark_nodes(&profile));
}

enum cost_part *mpi_marks_parts(const struct slice *slice)
{
	struct profile profile = borrow_profile(&slice->view);
	return give_back(&profile, spending_cost_parts(&profile, &slice->view.counter));
}

bool *mpi_marks_helpers(const struct slice *slice, const struct run *run)
{
	struct profile profile = borrow_profile(&slice->view);
	array_extend(&profile.labels, run->labels.count);
	for (uint32_t i = 0; i < slice->label_values[SIDE_RUN].count; i++) {
		const struct label_value *item = &slice->label_values[SIDE_RUN].items[i];
		*array_push(&profile.places) = (struct place){ item->node, item->label };
	}
	return give_back(&profile, mpi_mark_helpers(&profile));
}
