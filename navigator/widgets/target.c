#include "navigator/widgets/target.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "navigator/base/hash.h"

const char *const parameter_names[PARAMETERS] = {
	[PARAMETER_NAME] = "name",
	[PARAMETER_IN] = "in",
	[PARAMETER_NTH] = "nth",
	[PARAMETER_RANK] = "rank",
	[PARAMETER_COUNTER] = "counter",
	[PARAMETER_SINCE] = "since",
	[PARAMETER_UNTIL] = "until",
	[PARAMETER_FACETS + FACET_RANK] = "mpi_rank",
	[PARAMETER_FACETS + FACET_PROCESS] = "process",
	[PARAMETER_FACETS + FACET_THREAD] = "thread",
	[PARAMETER_FACETS + FACET_REGION] = "region",
	[PARAMETER_FACETS + FACET_STATE] = "state",
	[PARAMETER_FACETS + FACET_PATH] = "file",
	[PARAMETER_SEARCH] = "search",
	[PARAMETER_LIBRARY] = "library",
	[PARAMETER_SORT] = "sort",
	[PARAMETER_MEASURE] = "measure",
	[PARAMETER_DIRECTION] = "direction",
	[PARAMETER_PATH] = "path",
	[PARAMETER_FROM] = "from",
	[PARAMETER_PAGE] = "page",
	[PARAMETER_BY] = "by",
	[PARAMETER_COLOUR] = "colour",
	[PARAMETER_DEPTH] = "depth",
	[PARAMETER_ROWS] = "rows",
	[PARAMETER_ZOOM] = "zoom",
};

struct target target_to(const struct target *from, const char *page, const struct function_key *function)
{
	struct target target = { .page = page };
	for (unsigned i = PARAMETER_COUNTER; i < PARAMETER_FACETS + FACETS; i++)
		target.values[i] = from->values[i];
	if (function) {
		target.values[PARAMETER_NAME] = function->name;
		target.values[PARAMETER_NTH] = function->nth;
		target = target_with(target, PARAMETER_IN, function->file);
	}
	return target;
}

struct target target_unfiltered(const struct target *from, const char *page)
{
	struct target target = { .page = page };
	for (unsigned i = PARAMETER_COUNTER; i < PARAMETER_FACETS; i++)
		target.values[i] = from->values[i];
	return target;
}

struct target target_with(struct target target, enum parameter parameter, const char *value)
{
	target.values[parameter] = value && *value ? value : NULL;
	return target;
}

void target_set(struct target *target, const char *name, const char *value)
{
	for (enum parameter parameter = 0; parameter < PARAMETERS; parameter++)
		if (strcmp(name, parameter_names[parameter]) == 0)
			*target = target_with(*target, parameter, value);
}

uint64_t target_hash(const struct target *target)
{
	uint64_t hash = hash_text(HASH_START, target->page);
	for (enum parameter parameter = 0; parameter < PARAMETERS; parameter++)
		if (target->values[parameter])
			hash = hash_text(hash_text(hash, parameter_names[parameter]),
					 target->values[parameter]);
	return hash;
}

struct file_name target_file(const struct target *target)
{
	struct file_name name;
	const uint64_t hash = target_hash(target);
	if (hash != hash_text(HASH_START, target->page))
		snprintf(name.text, sizeof name.text, "%s-%016" PRIx64 ".html", target->page, hash);
	else
		snprintf(name.text, sizeof name.text, "%s.html",
			 strcmp(target->page, HOME_PAGE) ? target->page : "index");
	return name;
}
