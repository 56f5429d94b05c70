/* read_options.c - tells any reader whether the options keep a counter or an amount. */
#include "analyse/read/common/read_options.h"

#include <string.h>

#include "analyse/model/ratios.h"
#include "analyse/model/traffic.h"

static bool within(struct filter_range range, uint64_t number)
{
	return number >= (uint64_t)range.min && (!range.max || number <= (uint64_t)range.max);
}

bool line_filter_exists(const struct line_filter *filter)
{
	return memcmp(filter, &(struct line_filter){ 0 }, sizeof(*filter)) != 0;
}

bool line_filter_passes(const struct line_filter *filter, uint64_t count, uint64_t value)
{
	bool tests_average = count && (filter->average.min || filter->average.max);

	return within(filter->value, value) && within(filter->calls, count) &&
	       (!tests_average || within(filter->average, value / count));
}

bool read_chooses_counter(const struct read_options *options, const struct profile *profile, uint32_t column)
{
	return options->holdings ? string_ends(profile->columns.items[column].counter.name, "_LIVE")
				 : column == profile_choose_counter(profile, options->counter);
}

bool read_keeps_counter(const struct read_options *options, const struct profile *profile, uint32_t column)
{
	for (const char *const *name = options->also_kept; name && *name; name++)
		if (!strcmp(*name, profile->columns.items[column].counter.name))
			return true;
	return !options->chosen_only || read_chooses_counter(options, profile, column) ||
	       counter_is_related(profile->columns.items[column].counter.name) ||
	       traffic_shares_mode(profile->columns.items[column].counter.name,
				   options->counter ?: profile->columns.items[0].counter.name) ||
	       column == profile_find_counter(profile, COUNTER_SCRIPT_TIME);
}
