/* source_text.h - the lines of a source file, if it is still the one that was compiled. */
#ifndef ANALYSE_SYMBOLS_SOURCE_TEXT_H
#define ANALYSE_SYMBOLS_SOURCE_TEXT_H

#include "analyse/model/profile.h"

struct source_text {
	char *bytes;
	ARRAY(const char *) lines; /* line 1 is item 0; without their LF or CRLF */
};

/* Reads the file at `path`, which was compiled into the profile's object at `object_path` and must have at
 * least `last_line` lines. Returns NULL, or a phrase saying why the text is left without lines. A file counts
 * as changed if it was written after the object or, failing that object's time, after the profile. */
const char *source_text_load(struct source_text *text, const char *path, uint32_t last_line,
			     const struct profile *profile, const char *object_path);

void source_text_free(struct source_text *text);

#endif
