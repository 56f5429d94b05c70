#include "analyse/model/inlined.h"

#include <string.h>

/* A place is shown if it is among the first MOST_PLACES, and costs at least the first divided by LEAST_PART.
 */
enum { MOST_PLACES = 5, LEAST_PART = 20 };

bool inlined_prefers_source(const char *path)
{
	/* Compilers that are installed elsewhere keep their headers in folders with these names too. */
	static const char *const folders[] = { "/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/",
					       "/rustc/" };

	for (size_t i = 0; path && i < LENGTH(folders); i++)
		if (strstr(path, folders[i]))
			return false;
	return path && *path;
}

const struct frame *inlined_place_of(const struct profile *profile, uint32_t frame)
{
	const struct frame *frames = profile->frames.items, *innermost = &frames[frame];

	for (; frames[frame].inline_parent; frame = frames[frame].inline_parent)
		if (inlined_prefers_source(frames[frame].source))
			return &frames[frame];
	return innermost->inline_parent ? innermost : NULL;
}

bool inlined_place_is_shown(uint32_t index, uint64_t size, uint64_t first_size)
{
	return index < MOST_PLACES && size >= first_size / LEAST_PART;
}
