/* embed.h - copies the text of a profile's source files into it, so that a database needs no other file. */
#ifndef ANALYSE_SYMBOLS_EMBED_H
#define ANALYSE_SYMBOLS_EMBED_H

#include "analyse/model/profile.h"

#define EMBED_MAX_BYTES (64 << 20)

/* Fills profile->source_lines, from the costliest file down, and warns of the files that are left out.
 * Call once, after the frames have their lines. */
void embed_sources(struct profile *profile);

#endif
