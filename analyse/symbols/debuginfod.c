#include "analyse/symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "analyse/symbols/build_id_index.h"

#define LIBRARY "libdebuginfod.so.1"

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
	servers->has_failed = !servers->client;
	return servers->client;
}

const char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind, const char *build_id)
{
	char *path = NULL;

	if (servers->has_failed || !debuginfod_is_wanted() || !build_id_is_valid(build_id) ||
	    (!servers->client && !start_client(servers)))
		return NULL;
	/* A length of 0 says that the build id is text. The result is a descriptor, or minus an errno. */
	const int fd = servers->find[kind](servers->client, (const unsigned char *)build_id, 0, &path);
	if (fd >= 0) {
		const char *interned = strings_intern(servers->profile->strings, path);

		close(fd);
		free(path);
		return interned;
	}
	/* EFBIG is about one file, which is larger than DEBUGINFOD_MAXSIZE allows. */
	servers->has_failed = fd != -ENOENT && fd != -EFBIG;
	if (servers->has_failed)
		profile_warn_locally(
			servers->profile,
			"A request to the servers in DEBUGINFOD_URLS failed (%s), so they were asked "
			"no more, and names or source lines may be missing.",
			strerror(-fd));
	return NULL;
}

void debuginfod_close(struct debuginfod *servers)
{
	if (servers->client)
		servers->end(servers->client);
	servers->client = NULL;
}
