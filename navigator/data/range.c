#include "navigator/data/range.h"

#include <ctype.h>
#include <string.h>

/* A time that was typed into the form may have blanks, as in "1.5 s". The spec borrows the buffer. */
struct typed_time {
	struct time_spec spec;
	char text[64];
};

static int parse(struct typed_time *time, const char *text, struct error *err)
{
	size_t length = 0;
	*time = (struct typed_time){ 0 };
	if (!text)
		return 0;
	for (const char *at = text; *at; at++) {
		if (length == sizeof time->text - 1)
			return error_set(err, "'%s' is too long for a time", text);
		if (*at != ' ' || (length && isdigit((unsigned char)at[1])))
			time->text[length++] = *at;
	}
	return time_spec_parse(&time->spec, time->text, err);
}

bool range_is_well_spelled(const struct scope *scope)
{
	struct typed_time time;
	struct error ignored;
	return parse(&time, scope->since, &ignored) == 0 && parse(&time, scope->until, &ignored) == 0;
}

static int make_sentence(struct error *err)
{
	err->message[0] = (char)toupper((unsigned char)err->message[0]);
	return error_append(err, "%s", ".");
}

int range_find(struct bin_range *bins, const struct run *run, const struct scope *scope, struct error *err)
{
	struct typed_time since, until;
	if (parse(&since, scope->since, err) || parse(&until, scope->until, err))
		return make_sentence(err);
	if (!run->axis.bins)
		return error_set(
			err, "This profile has no time axis, so it has no timeline and no ranges. Only the "
			     "dumps of ipp have one, and not those of version 0.1.0, of --igprof or of a "
			     "forked child under -pk. Nor has a merge that sums the ranks of several runs.");
	if (time_axis_range(&run->axis, &since.spec, &until.spec, bins, err))
		return make_sentence(err);
	bins->first = bins->first > run->bins.first ? bins->first : run->bins.first;
	bins->end = bins->end < run->bins.end ? bins->end : run->bins.end;
	if (bins->first >= bins->end)
		return error_set(
			err,
			"The range is outside the time that this database holds, which is from %s to %s.",
			time_axis_edge_text(&run->axis, run->bins.first).text,
			time_axis_edge_text(&run->axis, run->bins.end).text);
	return 0;
}

bool range_is_growth(const struct run *run, const struct scope *scope)
{
	return (scope_has_range(scope) || run->bins.end - run->bins.first < run->axis.bins) &&
	       time_counter_may_fall(run->counters.items[scope->counter].counter.name);
}

const char *range_words(const struct run *run, const struct scope *scope, struct strings *strings)
{
	struct bin_range bins = { 0 };
	struct error ignored;
	range_find(&bins, run, scope, &ignored);
	return time_range_phrase(&run->axis, bins, strings);
}
