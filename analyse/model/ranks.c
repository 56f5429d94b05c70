#include "analyse/model/ranks.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool take_rank(const char **at, int64_t *rank)
{
	char *end;

	*at += strspn(*at, " \t");
	if (!isdigit((unsigned char)**at))
		return false;
	*rank = strtoll(*at, &end, 10);
	*at = end + strspn(end, " \t");
	return *rank <= RANK_MAX;
}

int rank_set_parse(struct rank_set *set, const char *text, struct error *err)
{
	for (const char *at = text;; at++) {
		int64_t first, last;

		if (!take_rank(&at, &first))
			break;
		last = first;
		if (*at == '-' && (at++, !take_rank(&at, &last) || last < first))
			break;
		rank_set_add(set, first, last);
		if (!*at)
			return 0;
		if (*at != ',')
			break;
	}
	return error_set(err, "'%.100s' is not a list of ranks such as 0,2,8-15", text);
}

void rank_set_add(struct rank_set *set, int64_t first, int64_t last)
{
	struct rank_range range = { (uint64_t)first, (uint64_t)last };
	uint32_t count = set->ranges.count;
	uint32_t start = first >= 2 ? COUNT_UP_TO(set->ranges.items, count, last, range.first - 2) : 0;
	uint32_t end = COUNT_UP_TO(set->ranges.items, count, first, range.last + 1);

	array_extend(&set->ranges, (size_t)count + 1);
	struct rank_range *ranges = set->ranges.items;
	if (start < end && ranges[start].first < range.first)
		range.first = ranges[start].first;
	if (start < end && ranges[end - 1].last > range.last)
		range.last = ranges[end - 1].last;
	memmove(ranges + start + 1, ranges + end, (count - end) * sizeof(*ranges));
	ranges[start] = range;
	set->ranges.count = start + 1 + count - end;
}

void rank_set_add_part(struct rank_set *set, const struct rank_set *from, const struct rank_set *other,
		       bool shared)
{
	uint32_t next = 0;

	for (uint32_t i = 0; i < from->ranges.count; i++)
		for (uint64_t at = from->ranges.items[i].first; at <= from->ranges.items[i].last;) {
			while (next < other->ranges.count && other->ranges.items[next].last < at)
				next++;
			struct rank_range ahead = next < other->ranges.count
							  ? other->ranges.items[next]
							  : (struct rank_range){ UINT64_MAX, UINT64_MAX };
			bool inside = ahead.first <= at;
			uint64_t last = inside ? ahead.last : ahead.first - 1;

			if (last > from->ranges.items[i].last)
				last = from->ranges.items[i].last;
			if (inside == shared)
				rank_set_add(set, (int64_t)at, (int64_t)last);
			at = last + 1;
		}
}

bool rank_set_has(const struct rank_set *set, int64_t rank)
{
	uint32_t count =
		rank < 0 ? 0 : COUNT_UP_TO(set->ranges.items, set->ranges.count, first, (uint64_t)rank);

	return count && set->ranges.items[count - 1].last >= (uint64_t)rank;
}

int64_t rank_set_size(const struct rank_set *set)
{
	uint64_t size = 0;

	for (uint32_t i = 0; i < set->ranges.count; i++)
		size += set->ranges.items[i].last - set->ranges.items[i].first + 1;
	return (int64_t)size;
}

const char *rank_set_text(const struct rank_set *set, uint32_t most, struct strings *strings)
{
	enum { RANGE_SIZE = 48 };
	char *text = allocate((size_t)set->ranges.count + 1, RANGE_SIZE), *at = text;
	uint64_t left_out = 0;

	for (uint32_t i = 0; i < set->ranges.count; i++) {
		struct rank_range range = set->ranges.items[i];

		if (i >= most)
			left_out += range.last - range.first + 1;
		else
			at += sprintf(at, "%s%" PRIu64, i ? "," : "", range.first);
		if (i < most && range.last > range.first)
			at += sprintf(at, "-%" PRIu64, range.last);
	}
	if (left_out)
		sprintf(at, " and %" PRIu64 " more", left_out);
	const char *result = strings_intern(strings, text);
	free(text);
	return result;
}

const char *rank_set_phrase(const struct rank_set *set, struct strings *strings)
{
	enum { MOST_RANGES = 20 };

	return strings_format(strings, "rank%s %s", rank_set_size(set) == 1 ? "" : "s",
			      rank_set_text(set, MOST_RANGES, strings));
}

void rank_set_free(struct rank_set *set)
{
	array_free(&set->ranges);
}
