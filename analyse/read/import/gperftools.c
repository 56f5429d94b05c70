/* gperftools.c - turns the addresses in a profile of gperftools into offsets in objects. */
#include "analyse/read/import/gperftools.h"

#include <string.h>

/* A line is "START-END MODE OFFSET DEVICE INODE PATH". */
void gperftools_read_mapping(struct import *import, struct gperftools_stacks *stacks, const char *at)
{
	struct gperftools_mapping mapping;
	uint64_t offset, unused;

	if (!import_take(&at, "", 16, &mapping.start) || !import_take(&at, "-", 16, &mapping.end) ||
	    !import_skip(&at, ""))
		return;
	at += strcspn(at, " ");
	if (!import_take(&at, "", 16, &offset) || !import_take(&at, "", 16, &unused) ||
	    !import_take(&at, ":", 16, &unused) || !import_take(&at, "", 10, &unused) ||
	    !import_skip(&at, "") || !*at)
		return;
	const struct gperftools_mapping *last =
		stacks->mappings.count ? &stacks->mappings.items[stacks->mappings.count - 1] : NULL;
	mapping.object = input_object(import->profile, at);
	/* Several segments of an object can have file offset 0, if they share its first page. So the base is
	 * taken from the first of a run of mappings with one path. */
	mapping.base = last && last->object == mapping.object ? last->base : mapping.start - offset;
	*array_push(&stacks->mappings) = mapping;
}

static uint32_t frame_at(struct import *import, const struct gperftools_stacks *stacks, uint64_t address)
{
	uint32_t below = COUNT_UP_TO(stacks->mappings.items, stacks->mappings.count, start, address);
	const struct gperftools_mapping *mapping = below && address < stacks->mappings.items[below - 1].end
							   ? &stacks->mappings.items[below - 1]
							   : NULL;
	struct frame frame = import_frame(import, NULL, mapping ? mapping->object : 0,
					  address - (mapping ? mapping->base : 0));

	frame.resolved = !mapping;
	return profile_frame(import->profile, &frame);
}

static int add_samples(struct import *import, struct gperftools_stacks *stacks, struct error *err)
{
	struct process process;
	uint32_t next = 0, node;

	record_clear(&process, process_fields);
	if (stacks->mappings.count)
		process.program = strings_intern(
			import->profile->strings,
			path_base(import->profile->objects.items[stacks->mappings.items[0].object].path));
	array_sort(&stacks->mappings, compare_first_uint64, NULL);
	import->profile->has_bare_addresses = true;
	int rc = import_labels(import, &process, NULL, err);
	for (uint32_t i = 0; rc == 0 && i < stacks->samples.count; i++) {
		const struct gperftools_sample *sample = &stacks->samples.items[i];

		for (uint32_t level = 0; level < sample->depth; level++, next++) {
			uint64_t address = stacks->addresses.items[next];

			/* Some unwinders give the interrupted address twice, so the repeat is dropped. One is
			 * subtracted from a return address to point into the call. */
			if (!stacks->starts_at_pc || level != 1 ||
			    address != stacks->addresses.items[next - 1])
				*array_push(&import->stack) =
					frame_at(import, stacks, address - (level || !stacks->starts_at_pc));
		}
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

	if (rc == 0 && !stacks.mappings.count)
		rc = error_set(err, "truncated: the list of libraries is missing");
	/* What was read before a failure is added too, for --salvage. */
	if (add_samples(import, &stacks, rc < 0 ? &ignored : err) < 0)
		rc = -1;
	array_free(&stacks.samples);
	array_free(&stacks.addresses);
	array_free(&stacks.mappings);
	return rc;
}
