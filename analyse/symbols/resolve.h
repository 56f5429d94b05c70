/* resolve.h - names a profile's frames from the ELF files on disk. This is the entry to symbols/.
 * A wrong name is worse than none, so a file that fails the check against the dump is not used, and the
 * profile gets a warning. */
#ifndef ANALYSE_SYMBOLS_RESOLVE_H
#define ANALYSE_SYMBOLS_RESOLVE_H

#include "analyse/model/profile.h"

struct symbol_options {
	bool use_identified;         /* read the files for which object_is_identified() holds */
	bool use_unidentified;       /* read the other files too, unless they contradict the dump */
	bool real_paths;             /* replace every object's path by its real path, as igprof does */
	bool plain_names;            /* leave duplicate and OpenMP symbols unrenamed, like igprof */
	bool lines;                  /* also find source lines and inlined functions, which costs far more */
	bool lines_of_constructs;    /* do so at least in the binaries that have OpenMP's constructs */
	ARRAY(const char *) folders; /* from --symbol-path; they are searched first */
};

/* Call this once, after the last input has been read, and while no other thread uses libbfd. It cannot fail:
 * a frame that cannot be looked up keeps the name that the dump gave it. */
void symbols_resolve(struct profile *profile, const struct symbol_options *options);

#endif
