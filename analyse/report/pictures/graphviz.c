#include "analyse/report/pictures/graphviz.h"

#include "analyse/base/command.h"

#include <errno.h>

int graphviz_draw(const char *type, graphviz_dot_fn *put_dot, const void *context, FILE *out,
		  struct error *err)
{
	char *text = NULL;
	size_t size;
	FILE *dot = open_memstream(&text, &size);

	if (dot)
		put_dot(context, dot);
	int rc = !dot || fclose(dot) != 0
			 ? error_set(err, "out of memory")
			 : command_filter((const char *[]){ "dot", "-T", type, NULL }, text, size, out, err);
	int saved_errno = errno; /* free() may change it before glibc 2.33 */

	free(text);
	errno = saved_errno;
	return rc;
}

unsigned graphviz_earlier_siblings(const struct arrow *arrows, const struct arrow *arrow)
{
	unsigned siblings = 0;

	for (const struct arrow *other = arrows; other < arrow; other++)
		siblings += other->caller == arrow->caller;
	return siblings;
}
