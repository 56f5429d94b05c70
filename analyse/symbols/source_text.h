/* source_text.h - reads the lines of a source file, provided that it is still the one that was compiled. */
#ifndef ANALYSE_SYMBOLS_SOURCE_TEXT_H
#define ANALYSE_SYMBOLS_SOURCE_TEXT_H

#include "analyse/model/profile.h"

struct source_text {
	char *bytes;
	ARRAY(const char *) lines; /* they point into `bytes` and lack their LF or CRLF; line 1 is item 0 */
};

/* Reads the file at `path`, which was compiled into the object at `object_path` (interned) and must have at
 * least `last_line` lines. Returns NULL, or leaves the text without lines and returns a phrase such as
 * "is missing". Call source_text_free() in either case. A file counts as changed if it was written after the
 * object or after the oldest input. */
const char *source_text_load(struct source_text *text, const char *path, uint32_t last_line,
			     const struct profile *profile, const char *object_path);

/* The last step of source_text_load(), which checks the number of lines. */
const char *source_text_reach(struct source_text *text, uint32_t last_line);

void source_text_free(struct source_text *text);

/* Fills profile->source_lines with up to 64 MiB of text, taking the costliest files first, and warns
 * of the files that are left out. Call it once, after symbols_resolve() has given the frames their lines. */
void embed_sources(struct profile *profile);

#endif
