/* lines.h - reads the lines of a text input in whatever form an editor saved them: with LF, CRLF or CR, a
 * byte order mark, blanks around a line, empty lines, and perhaps no last newline. */
#ifndef ANALYSE_BASE_LINES_H
#define ANALYSE_BASE_LINES_H

#include <stdint.h>

#include "analyse/base/input_stream.h"

#define LINES_MAX_LENGTH (4 << 20)

struct lines {
	struct input_stream *input;
	uint64_t number; /* of the line last returned, or of the one that failed */
	bool unfinished; /* the line last returned had no newline */

	/* If set, this is called on the start of a line that is too long. It may drop bytes from the line,
	 * and returns the new length. */
	size_t (*shorten)(char *line, size_t length);

	size_t chunk; /* how much is read at once; lower it if only the first lines are wanted */

	/* The rest is private to lines.c. */
	char *buffer;
	size_t size, start, scanned, end;
	char newline;
	bool ended, has_met_nul;
};

/* The stream stays the caller's. */
void lines_open(struct lines *lines, FILE *stream);
void lines_close(struct lines *lines);

/* Returns 1 and the next line that is not empty, 0 at the end, or -1 with a message that does not name the
 * file. The line is trimmed, holds no NUL, and is the caller's to change until the next call. */
int lines_next(struct lines *lines, char **line, struct error *err);

#endif
