/* input_format.c - the steps that the readers of all formats share. */
#include "analyse/read/common/input_format.h"

int input_check_stack(const struct profile *profile, uint64_t depth, struct error *err)
{
	if (depth > PROFILE_MAX_DEPTH)
		return profile_refuse_depth(err);
	if (profile->tree.nodes.count > PROFILE_MAX_NODES)
		return error_set(err, "more than %d distinct stacks", PROFILE_MAX_NODES);
	return 0;
}

uint32_t input_object(struct profile *profile, const char *path)
{
	struct object object = profile->objects.items[0];

	object.path = strings_intern(profile->strings, path ?: "");
	return profile_object(profile, &object);
}
