#include "lib/dump/target.h"

#include "lib/base/sys.h"
#include "lib/options/run.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

/* These lead to a file that the host has open, which a rename would take away from it. */
static bool names_descriptor(const char *path)
{
	return text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/") ||
	       (text_starts_with(path, "/proc/") && strstr(path, "/fd/"));
}

enum target_kind target_kind(const char *path)
{
	struct stat file;

	if (*path == '|')
		return TARGET_COMMAND;
	if (names_descriptor(path) ||
	    (sys_stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)))
		return TARGET_STREAM;
	return TARGET_FILE;
}

int target_follow_links(char path[PATH_MAX])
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

int target_temporary(const struct run *run, const char *path, char temporary[PATH_MAX])
{
	struct text text = text_start(temporary, PATH_MAX);

	text_format(&text, "%.*s.ipp-%016lx-%d.tmp", (int)(text_base_name(path) - path), path, run->id,
		    sys_pid());
	return text.cut ? -ENAMETOOLONG : 0;
}

static int check_file(const struct run *run, char path[PATH_MAX])
{
	static char temporary[PATH_MAX];
	struct stat file;
	int rc = target_follow_links(path);

	if (rc < 0)
		return rc;
	rc = sys_stat(path, &file);
	if (S_ISDIR(file.st_mode))
		return -EISDIR;
	if (rc == 0)
		return (int)SYS(faccessat, AT_FDCWD, path, W_OK);
	if (rc != -ENOENT || (rc = target_temporary(run, path, temporary)) < 0)
		return rc;

	/* Only an attempt tells: access() does not know quotas, or what root may do on NFS. */
	int fd = sys_open(temporary, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0)
		return fd;
	SYS(close, fd);
	return sys_unlink(temporary);
}

int target_check(const struct options *options)
{
	static char path[PATH_MAX];
	struct text text = TEXT_IN(path);

	if (options->output && *options->output == '|')
		return 0;
	run_add_path(&options->run, options->output ? options->output : "ipp.PROGRAM.pPID.gz", &text);
	if (text.cut)
		return -ENAMETOOLONG;
	if (target_kind(path) == TARGET_STREAM)
		return (int)SYS(faccessat, AT_FDCWD, path, W_OK);
	return check_file(&options->run, path);
}
