#include "analyse/symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "analyse/symbols/build_id_index.h"

#define LIBRARY "libdebuginfod.so.1"

enum { LONGEST_FAILURE_S = 3 };

bool debuginfod_is_wanted(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	return urls && urls[strspn(urls, " ")];
}

/* The library is never unloaded, since those that it needs leave handlers for the process's exit. */
static bool start_client(struct debuginfod *servers)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	void *(*begin)(void) = library ? dlsym(library, "debuginfod_begin") : NULL;

	if (begin && (servers->end = dlsym(library, "debuginfod_end")) &&
	    (servers->find[DEBUGINFOD_BINARY] = dlsym(library, "debuginfod_find_executable")) &&
	    (servers->find[DEBUGINFOD_DEBUG_FILE] = dlsym(library, "debuginfod_find_debuginfo")))
		servers->client = begin();
	if (!servers->client)
		profile_warn_locally(servers->profile,
				     "DEBUGINFOD_URLS is not used, since " LIBRARY
				     " is missing or too old; install "
				     "libdebuginfod1 (Debian, Ubuntu) or elfutils-debuginfod-client (Fedora, "
				     "Enterprise Linux).");
	servers->has_given_up = !servers->client;
	return servers->client;
}

const char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind, const char *build_id)
{
	char *path = NULL;

	if (servers->has_given_up || !debuginfod_is_wanted() || !build_id_is_valid(build_id) ||
	    (!servers->client && !start_client(servers)))
		return NULL;
	const time_t start_s = time(NULL);
	/* A length of 0 says that the build id is text. The result is a descriptor, or minus an errno. */
	const int fd = servers->find[kind](servers->client, (const unsigned char *)build_id, 0, &path);
	if (fd >= 0) {
		const char *interned = strings_intern(servers->profile->strings, path);

		close(fd);
		free(path);
		return interned;
	}
	if (fd == -ENOENT)
		return NULL;
	if (!servers->has_warned)
		profile_warn_locally(
			servers->profile,
			"A request to the servers in DEBUGINFOD_URLS failed (%s), so names or source "
			"lines may be missing.",
			strerror(-fd));
	servers->has_warned = true;
	/* After a quick failure, the cache or another server may still have the next file. */
	servers->has_given_up = fd == -ETIME || fd == -ETIMEDOUT || time(NULL) - start_s > LONGEST_FAILURE_S;
	return NULL;
}

void debuginfod_close(struct debuginfod *servers)
{
	if (servers->client)
		servers->end(servers->client);
	servers->client = NULL;
}
