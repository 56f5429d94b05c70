/* preload.c - finds the libraries that the run needs, and puts them into LD_PRELOAD. */
#include "lib/launcher/launcher.h"
#include "lib/options/libraries.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Adds a group's library to the list. Returns false, and adds nothing, if it cannot be read. `path` is left
 * with its path. A mode without hooks has no library, and the core warns if it lacks one that it needs. */
static bool add_group(struct text *preload, const char *folder, const char *group, char path[PATH_MAX])
{
	struct text text = text_start(path, PATH_MAX);

	text_format(&text, "%s/" LIBRARIES_FOLDER LIBRARIES_GROUP_FORMAT, folder, group);
	if (access(path, R_OK) != 0)
		return false;
	text_format(preload, "%s%s", preload->length ? ":" : "", path);
	return true;
}

int launcher_preload(const struct options *options, struct text *error)
{
	static char folder[PATH_MAX], path[PATH_MAX], list[OPTIONS_MAX_BYTES];
	const char *earlier = getenv("LD_PRELOAD");
	struct text preload = TEXT_IN(list);

	if (find_folder(folder, error) < 0)
		return -1;
	if (!add_group(&preload, folder, "core", path))
		return failed(path, error);

#define ADD_IF_SET(member, profiler, kind, ...)  \
	if (MODE_IS_SET_##kind(options->member)) \
		add_group(&preload, folder, #member, path);
	HOOK_GROUPS(ADD_IF_SET)

	/* Those come first, so that they see the calls into a preloaded allocator. The libraries of an outer
	 * run are dropped. */
	for (const char *entry = earlier ? earlier : ""; *(entry += strspn(entry, " :"));) {
		size_t length = strcspn(entry, " :");

		if (!libraries_include(entry, length))
			text_format(&preload, ":%.*s", (int)length, entry);
		entry += length;
	}
	if (preload.cut || setenv("LD_PRELOAD", list, 1) != 0) {
		text_add(error, "LD_PRELOAD is too long");
		return -1;
	}
	return 0;
}
