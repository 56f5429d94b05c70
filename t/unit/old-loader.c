/* old-loader.c - linked into a copy of the library, from which it hides _dl_find_object(). */
#include <string.h>

void *__real_next_look_up(void *scope, const char *name);
void *__wrap_next_look_up(void *scope, const char *name);

void *__wrap_next_look_up(void *scope, const char *name)
{
	return strcmp(name, "_dl_find_object") != 0 ? __real_next_look_up(scope, name) : NULL;
}
