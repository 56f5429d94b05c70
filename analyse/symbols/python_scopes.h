/* python_scopes.h - gives the functions of Python 3.8 to 3.10 their qualified names, such as Track.fit. The
 * code objects of those releases have only the last part, so the rest is read from the source. */
#ifndef ANALYSE_SYMBOLS_PYTHON_SCOPES_H
#define ANALYSE_SYMBOLS_PYTHON_SCOPES_H

#include "analyse/model/profile.h"

/* Renames Python's frames that are not resolved yet, and warns of the files that cannot be used. */
void python_scopes_qualify(struct profile *profile);

#endif
