/* old-loader.c - linked into a copy of the library, from which it hides _dl_find_object(). */
#include "lib/process/lookup.h"

#include <string.h>

struct definition __real_lookup_next(const char *name);
struct definition __wrap_lookup_next(const char *name);

struct definition __wrap_lookup_next(const char *name)
{
	return strcmp(name, "_dl_find_object") != 0 ? __real_lookup_next(name) : (struct definition){ 0 };
}
