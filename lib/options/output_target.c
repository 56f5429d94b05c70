/* output_target.c - classifies the path of a dump, and checks that it can be written. */
#include "lib/options/output_target.h"

#include "lib/base/sys.h"
#include "lib/options/run.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

/* These paths lead to a file that the host has open. Renaming a dump onto it would take the file away from
 * the host. */
static bool names_descriptor(const char *path)
{
	return text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/") ||
	       (text_starts_with(path, "/proc/") && strstr(path, "/fd/"));
}

enum output_target_kind output_target_kind(const char *path)
{
	struct stat file;

	if (*path == '|')
		return OUTPUT_COMMAND;
	if (names_descriptor(path) ||
	    (sys_stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)))
		return OUTPUT_STREAM;
	return OUTPUT_FILE;
}

int output_target_follow_links(char path[PATH_MAX])
{
	static char link[PATH_MAX];

	for (int links = 0; links < MAX_LINKS; links++) {
		if (sys_readlink(path, link, sizeof(link)) < 0)
			return 0;
		size_t kept = *link == '/' ? 0 : (size_t)(text_base_name(path) - path);
		struct text rest = text_start(path + kept, PATH_MAX - kept);

		text_add(&rest, link);
		if (rest.cut)
			return -ENAMETOOLONG;
	}
	return -ELOOP;
}

/* A name may be in use by a process with this pid on another machine, or be left from a writer that a kill or
 * an exec has cut short. */
int output_target_temporary(const struct run *run, const char *path, char temporary[PATH_MAX])
{
	enum { MOST_ATTEMPTS = 100 };
	int fd = -EEXIST;

	for (int attempt = 0; fd == -EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
		struct text text = text_start(temporary, PATH_MAX);

		text_format(&text, "%.*s.ipp-" RUN_ID_FORMAT "-%d", (int)(text_base_name(path) - path), path,
			    run->id, sys_pid());
		if (attempt)
			text_format(&text, "-%d", attempt);
		text_add(&text, ".tmp");
		fd = text.cut ? -ENAMETOOLONG : sys_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
	}
	return fd;
}

static int check_file(const struct run *run, char path[PATH_MAX])
{
	static char temporary[PATH_MAX];
	struct stat file;
	int rc = output_target_follow_links(path);

	if (rc < 0)
		return rc;
	rc = sys_stat(path, &file);
	if (S_ISDIR(file.st_mode))
		return -EISDIR;
	if (rc == 0)
		return (int)SYS(faccessat, AT_FDCWD, path, W_OK);
	if (rc != -ENOENT)
		return rc;

	/* A file is really created, because access() does not know about quotas, or what root may do on
	 * NFS. */
	int fd = output_target_temporary(run, path, temporary);

	if (fd < 0)
		return fd;
	SYS(close, fd);
	return sys_unlink(temporary);
}

int output_target_make_folders(char path[PATH_MAX])
{
	char *last = strrchr(path, '/');
	struct stat folder;
	int rc = 0;

	*last = '\0';
	if (last > path && sys_stat(path, &folder) == -ENOENT) {
		for (char *end = path + 1; rc == 0 && end <= last; end++) {
			char kept = *end;

			if (kept && kept != '/')
				continue;
			*end = '\0';
			if (sys_stat(path, &folder) == -ENOENT)
				rc = (int)SYS(mkdirat, AT_FDCWD, path, 0777);
			rc = rc == -EEXIST ? 0 : rc; /* another rank was quicker */
			*end = kept;
		}
	}
	*last = '/';
	return rc;
}

int output_target_check(const struct options *options, const struct output_pattern_owner *owner)
{
	static char name[PATH_MAX], path[PATH_MAX];
	struct text filled = TEXT_IN(name), text = TEXT_IN(path);

	if (options->output && *options->output == '|')
		return 0;
	if (options->output)
		output_pattern_add(options, strlen(options->output), owner, &filled);
	run_add_path(&options->run, options->output ? name : "ipp.PROGRAM.pPID.gz", &text);
	if (text.cut || filled.cut)
		return -ENAMETOOLONG;
	if (output_target_kind(path) == OUTPUT_STREAM)
		return (int)SYS(faccessat, AT_FDCWD, path, W_OK);
	if (text_ends_with(path, "/"))
		return -EISDIR;

	/* Only one rank tries, which spares a shared file system thousands of attempts. */
	if (!job_leads(owner->job, options))
		return 0;
	int rc = output_target_make_folders(path);

	return rc < 0 ? rc : check_file(&options->run, path);
}
