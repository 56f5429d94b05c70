/* suppressions.c - translates the lines of a suppression file into patterns for fnmatch(). */
#include "analyse/read/suppressions.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "analyse/base/lines.h"

/* Returns the equivalent glob, for free(). A pattern of LeakSanitizer matches anywhere in a name unless ^ or
 * $ anchors it, and * is its only wildcard. */
static char *glob_of(const char *pattern)
{
	char *glob = allocate(2 * strlen(pattern) + 3, 1), *to = glob;

	if (*pattern == '^')
		pattern++;
	else
		*to++ = '*';
	for (; *pattern && strcmp(pattern, "$") != 0; pattern++) {
		if (strchr("?[\\", *pattern))
			*to++ = '\\';
		*to++ = *pattern;
	}
	if (!*pattern)
		*to = '*';
	return glob;
}

static int read_suppression(struct suppressions *suppressions, const char *line, struct error *err)
{
	if (*line == '#')
		return 0;
	const char *colon = strncasecmp(line, "leak", 4) ? "" : line + 4 + strspn(line + 4, " \t");
	if (*colon != ':' || !colon[1])
		return error_set(err, "expected leak:PATTERN, not '%.60s'", line);
	*array_push(&suppressions->globs) = glob_of(colon + 1 + strspn(colon + 1, " \t"));
	return 0;
}

int suppressions_read(struct suppressions *suppressions, const char *path, struct error *err)
{
	FILE *stream = fopen(path, "re");
	struct lines lines;
	char *line;
	int rc;

	if (!stream)
		return error_set(err, "%s: cannot open: %s", path, strerror(errno));
	lines_open(&lines, stream);
	while ((rc = lines_next(&lines, &line, err)) > 0 &&
	       (rc = read_suppression(suppressions, line, err)) == 0)
		;
	if (rc < 0)
		error_set(err, "%s: line %" PRIu64 ": %s", path, lines.number, err->message);
	lines_close(&lines);
	fclose(stream);
	return rc;
}

void suppressions_free(struct suppressions *suppressions)
{
	for (uint32_t i = 0; i < suppressions->globs.count; i++)
		free(suppressions->globs.items[i]);
	array_free(&suppressions->globs);
}
