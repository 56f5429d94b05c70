/* preload.c - finds libipp.so and puts it into LD_PRELOAD. */
#include "lib/launcher/launcher.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY "libipp.so"

static int failed(const char *path, struct text *error)
{
	text_format(error, "%s: %s", path, strerror(errno));
	return -1;
}

/* The loader splits LD_PRELOAD at blanks and colons, and expands dollar signs, with no way to quote them. So
 * a folder with any of those in its path is replaced by a link to it, in a folder that no other user can
 * change. */
static int link_to(char folder[PATH_MAX], struct text *error)
{
	static char link[PATH_MAX];
	struct text text = TEXT_IN(link);
	struct stat parent;

	text_format(&text, "/tmp/.ipp-%u", geteuid());
	if ((mkdir(link, 0755) != 0 && errno != EEXIST) || lstat(link, &parent) != 0)
		return failed(link, error);
	if (!S_ISDIR(parent.st_mode) || parent.st_uid != geteuid() ||
	    (parent.st_mode & (S_IWGRP | S_IWOTH))) {
		text_format(error,
			    "%s: the loader cannot preload from there, and %s, where a link would go, is not "
			    "yours alone",
			    folder, link);
		return -1;
	}
	text_format(&text, "/%016lx", hash_text(folder));
	if (symlink(folder, link) != 0 && errno != EEXIST)
		return failed(link, error);
	memcpy(folder, link, sizeof(link));
	return 0;
}

static int find_folder(char folder[PATH_MAX], struct text *error)
{
	char *slash;

	if (!realpath("/proc/self/exe", folder))
		return failed("/proc/self/exe", error);
	for (int up = 0; up < 2 && (slash = strrchr(folder, '/')); up++)
		*slash = '\0';

	struct text rest = text_start(folder + strlen(folder), PATH_MAX - strlen(folder));

	text_add(&rest, "/lib");
	return strpbrk(folder, " :$") ? link_to(folder, error) : 0;
}

int launcher_preload(struct text *error)
{
	static char path[PATH_MAX], list[OPTIONS_MAX_BYTES];
	const char *earlier = getenv("LD_PRELOAD");
	struct text preload = TEXT_IN(list);

	if (find_folder(path, error) < 0)
		return -1;
	text_format(&preload, "%s/" LIBRARY, path);
	if (access(list, R_OK) != 0)
		return failed(list, error);

	/* libipp.so comes first, so that it sees the calls into a preloaded allocator. Any other copy of it
	 * is dropped from the list. */
	for (const char *entry = earlier ? earlier : ""; *(entry += strspn(entry, " :"));) {
		struct text name = TEXT_IN(path);

		text_add_bytes(&name, entry, strcspn(entry, " :"));
		entry += strcspn(entry, " :");
		if (strcmp(text_base_name(path), LIBRARY) != 0)
			text_format(&preload, ":%s", path);
	}
	if (preload.cut || setenv("LD_PRELOAD", list, 1) != 0) {
		text_add(error, "LD_PRELOAD is too long");
		return -1;
	}
	return 0;
}
