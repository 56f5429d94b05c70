/* debuginfod.h - fetches files by build id from the servers in DEBUGINFOD_URLS. elfutils' libdebuginfod does
 * the work, and keeps the files in its cache. It is loaded only when a file is needed, since it may be absent
 * and brings dozens of libraries with it. */
#ifndef ANALYSE_SYMBOLS_DEBUGINFOD_H
#define ANALYSE_SYMBOLS_DEBUGINFOD_H

#include "analyse/model/profile.h"

enum debuginfod_kind { DEBUGINFOD_BINARY, DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_KINDS };

/* It starts as zeroes but for the profile, which gets the warnings. */
struct debuginfod {
	struct profile *profile;
	void *client;
	int (*find[DEBUGINFOD_KINDS])(void *client, const unsigned char *build_id, int length, char **path);
	void (*end)(void *client);
	bool has_warned, has_given_up;
};

/* True if DEBUGINFOD_URLS names a server. */
bool debuginfod_is_wanted(void);

/* Returns the interned path of the file in the cache, or NULL. The caller must check what it holds. The first
 * failure, other than a file that no server has, gives a warning. After a slow one no server is asked again,
 * since each further request could wait as long. The build id may be NULL. */
const char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind, const char *build_id);

void debuginfod_close(struct debuginfod *servers);

#endif
