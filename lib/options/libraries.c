/* libraries.c - recognises ipp's entries in LD_PRELOAD. */
#include "lib/options/libraries.h"

#include "lib/options/modes.h"

#include <string.h>

static bool is_named(const char *name, size_t length, const char *wanted)
{
	return length == strlen(wanted) && !memcmp(name, wanted, length);
}

bool libraries_include(const char *entry, size_t length)
{
	const char *slash = memrchr(entry, '/', length), *name = slash ? slash + 1 : entry;

#define OR_IS_OF_MODE(member, ...) || is_named(name, length, "libipp-" #member ".so")
	length -= (size_t)(name - entry);
	return is_named(name, length, LIBRARIES_WHOLE) || is_named(name, length, LIBRARIES_CORE)
								  HOOK_GROUPS(OR_IS_OF_MODE);
}

bool libraries_are_in(const char *list)
{
	for (size_t length; *(list += strspn(list, " :")); list += length)
		if (libraries_include(list, length = strcspn(list, " :")))
			return true;
	return false;
}
