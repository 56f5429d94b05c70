/* resolve.h - names a profile's frames from the files on disk. A wrong name is worse than none, so a file
 * that cannot be shown to be the profiled one is not used, and the profile gets a warning. */
#ifndef ANALYSE_SYMBOLS_RESOLVE_H
#define ANALYSE_SYMBOLS_RESOLVE_H

#include "analyse/model/profile.h"

struct symbol_options {
	bool use_identified;         /* read the files whose build id, or size and time, the dump holds */
	bool use_unidentified;       /* read the others too, unless something speaks against them */
	bool real_paths;             /* resolve every object's path, as igprof does */
	bool plain_names;            /* leave the names of local functions as they are, as igprof does */
	bool lines;                  /* also find source lines and inlined functions, which costs far more */
	ARRAY(const char *) folders; /* searched first */
};

/* Call once, after the last input. */
void symbols_resolve(struct profile *profile, const struct symbol_options *options);

#endif
