#include "lib/base/line_reader.h"

#include "lib/base/sys.h"

#include <string.h>

void line_reader_run_while(line_reader_check *goes_on, int fd, char *buffer, size_t size, line_visitor *visit,
			   void *argument)
{
	uint64_t offset = 0; /* of the buffer */
	size_t kept = 0;
	bool is_too_long = false;

	for (long got; (!goes_on || goes_on(offset, argument)) &&
		       (got = SYS(read, fd, buffer + kept, size - kept)) > 0;) {
		char *line = buffer, *end = buffer + kept + got;

		for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1) {
			stop[stop > line && stop[-1] == '\r' ? -1 : 0] = '\0';
			if (!is_too_long)
				visit(line, offset + (uint64_t)(line - buffer), argument);
			is_too_long = false;
		}
		if (end - line == (ptrdiff_t)size) {
			is_too_long = true;
			line = end;
		}
		offset += (uint64_t)(line - buffer);
		kept = (size_t)(end - line);
		memmove(buffer, line, kept);
	}
}

void line_reader_run(int fd, char *buffer, size_t size, line_visitor *visit, void *argument)
{
	line_reader_run_while(NULL, fd, buffer, size, visit, argument);
}
