#include "navigator/data/baseline_match.h"

#include <string.h>

/* The known functions of one scope that have no match yet. Its links are indices plus 1, and 0 ends it. */
struct chain {
	const char *scope;
	uint32_t first;
};

uint32_t *baseline_match(const struct function *known, uint32_t known_count, const struct function *fresh,
			 uint32_t fresh_count)
{
	TABLE(struct chain) chains = { 0 };
	uint32_t *next = allocate(known_count, sizeof *next),
		 *matches = allocate(fresh_count, sizeof *matches);
	for (uint32_t i = known_count; i--;) {
		struct chain *chain =
			table_entry(&chains, &(struct chain){ .scope = known[i].scope }, sizeof(char *));
		next[i] = chain->first;
		chain->first = i + 1;
	}
	for (int any_file = 0; known_count && any_file <= 1; any_file++) {
		for (uint32_t i = 0; i < fresh_count; i++) {
			const uint32_t chain = table_intern(
				&chains, &(struct chain){ .scope = fresh[i].scope }, sizeof(char *));
			for (uint32_t *link = &chains.items[chain].first; *link && !matches[i];) {
				if (any_file || strcmp(path_short(known[*link - 1].file),
						       path_short(fresh[i].file)) == 0) {
					matches[i] = *link;
					*link = next[*link - 1];
				} else {
					link = &next[*link - 1];
				}
			}
		}
	}
	for (uint32_t i = 0; i < fresh_count; i++)
		matches[i] = matches[i] ? matches[i] - 1 : known_count++;
	table_free(&chains);
	free(next);
	return matches;
}
