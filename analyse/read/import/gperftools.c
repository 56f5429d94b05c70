/* gperftools.c - adds stacks of bare addresses to the profile, once the list of libraries is known. */
#include "analyse/read/import/gperftools.h"

#include "analyse/read/import/allocator_frames.h"

static void push_frames(struct import *import, const struct gperftools_stacks *stacks, uint32_t first,
			uint32_t depth)
{
	struct profile *profile = import->profile;

	for (uint32_t level = 0; level < depth; level++) {
		uint64_t address = stacks->addresses.items[first + level];

		/* Some unwinders give the interrupted address twice. */
		if (stacks->is_cpu && level == 1 && address == stacks->addresses.items[first])
			continue;
		/* One is subtracted from a return address to point into the call. */
		struct frame frame =
			address_map_frame(&stacks->map, import, address - (level || !stacks->is_cpu));
		bool is_allocator = !stacks->is_cpu && !import->stack.count && level + 1 < depth &&
				    allocator_is_library(profile->objects.items[frame.object].path);
		if (!is_allocator)
			*array_push(&import->stack) = profile_frame(profile, &frame);
	}
}

static int add_samples(struct import *import, struct gperftools_stacks *stacks, struct error *err)
{
	struct process process;
	uint32_t next = 0, node;

	record_clear(&process, process_fields);
	if (stacks->map.ranges.count)
		process.program = strings_intern(
			import->profile->strings,
			path_base(import->profile->objects.items[stacks->map.ranges.items[0].object].path));
	array_sort(&stacks->map.ranges, compare_first_uint64, NULL);
	import->profile->has_bare_addresses = true;
	int rc = import_labels(import, &process, NULL, err);
	for (uint32_t i = 0; rc == 0 && i < stacks->samples.count; i++) {
		const struct gperftools_sample *sample = &stacks->samples.items[i];

		push_frames(import, stacks, next, sample->depth);
		next += sample->depth;
		rc = import_node(import, &node, err);
		for (uint32_t k = 0; rc == 0 && k < stacks->counter_count; k++)
			rc = import_add(import, stacks->counters[k], node, sample->counts[k],
					sample->values[k], err);
	}
	return rc;
}

int gperftools_import(int (*parse)(struct import *, struct gperftools_stacks *, struct error *),
		      struct import *import, struct error *err)
{
	struct gperftools_stacks stacks = { 0 };
	struct error ignored;
	int rc = parse(import, &stacks, err);

	if (rc == 0 && !stacks.map.ranges.count && !stacks.may_lack_libraries)
		rc = error_set(err, "truncated: the list of libraries is missing");
	/* What was read before a failure is added too, for --salvage. */
	if (!stacks.map.ranges.count && address_map_assume_program(&stacks.map, import, err) < 0) {
		import->input->cannot_salvage = true;
		rc = -1;
	}
	if (add_samples(import, &stacks, rc < 0 ? &ignored : err) < 0)
		rc = -1;
	array_free(&stacks.samples);
	array_free(&stacks.addresses);
	address_map_free(&stacks.map);
	return rc;
}
