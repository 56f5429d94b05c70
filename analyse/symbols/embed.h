/* embed.h - copies the text of a profile's source files into it, so that a database needs no other file. */
#ifndef ANALYSE_SYMBOLS_EMBED_H
#define ANALYSE_SYMBOLS_EMBED_H

#include "analyse/model/profile.h"

#define EMBED_MAX_BYTES (64 << 20)

/* Fills profile->source_lines with up to EMBED_MAX_BYTES of text, taking the costliest files first, and warns
 * of the files that are left out. Call it once, after symbols_resolve() has given the frames their lines. */
void embed_sources(struct profile *profile);

#endif
