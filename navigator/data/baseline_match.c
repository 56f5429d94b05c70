#include "navigator/data/baseline_match.h"

#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/strings.h"

struct namesakes {
	const char *name;
	uint32_t first; /* of those not taken, plus 1 */
};

uint32_t *matching_pairs(const struct identity *run, uint32_t run_count, const struct identity *baseline,
			 uint32_t baseline_count)
{
	TABLE(struct namesakes) names = { 0 };
	uint32_t *next = allocate(run_count, sizeof *next), *pairs = allocate(baseline_count, sizeof *pairs);
	for (uint32_t i = run_count; i--;) {
		const uint32_t name =
			table_intern(&names, &(struct namesakes){ .name = run[i].name }, sizeof(char *));
		next[i] = names.items[name].first;
		names.items[name].first = i + 1;
	}
	memset(pairs, 0xff, baseline_count * sizeof *pairs);
	for (int any_file = 0; any_file <= 1; any_file++) {
		for (uint32_t i = 0; i < baseline_count; i++) {
			const uint32_t name = table_intern(
				&names, &(struct namesakes){ .name = baseline[i].name }, sizeof(char *));
			for (uint32_t *link = &names.items[name].first; *link && pairs[i] == NO_INDEX;) {
				const uint32_t candidate = *link - 1;
				if (any_file || strcmp(path_base(run[candidate].file),
						       path_base(baseline[i].file)) == 0) {
					pairs[i] = candidate;
					*link = next[candidate];
				} else {
					link = &next[candidate];
				}
			}
		}
	}
	table_free(&names);
	free(next);
	return pairs;
}
