#include "navigator/cli/temp_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void remove_files(const char *folder, const char *prefix)
{
	DIR *entries = opendir(folder);
	if (!entries)
		return;
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (string_starts(entry->d_name, prefix))
			unlinkat(dirfd(entries), entry->d_name, 0);
	closedir(entries);
}

void temp_folder_remove_unfinished(const char *folder)
{
	remove_files(folder, ".");
}

static _Noreturn void run_cleaner(const char *folder, int pipe_fd)
{
	char nothing;
	setsid();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fd != pipe_fd)
			close(fd);
	while (read(pipe_fd, &nothing, 1) < 0 && errno == EINTR)
		;
	remove_files(folder, "");
	rmdir(folder);
	_exit(0);
}

int temp_folder_open(struct temp_folder *temp, struct strings *strings, struct error *err)
{
	const char *parent = getenv("TMPDIR");
	char folder[PATH_MAX];
	int ends[2];
	parent = parent && *parent ? parent : "/tmp";
	snprintf(folder, sizeof folder, "%s/ipp-navigator.XXXXXX", parent);
	if (pipe2(ends, O_CLOEXEC) != 0)
		return error_set(err, "cannot make a pipe: %m");

	/* All signals are blocked so that none ends this process between mkdtemp() and fork(). The cleaner
	 * never unblocks them. */
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	int rc = 0;
	if (!mkdtemp(folder)) {
		rc = error_set(err, "%s: cannot make a folder for the database: %m; set TMPDIR", parent);
	} else if ((temp->cleaner = fork()) == 0) {
		close(ends[1]);
		run_cleaner(folder, ends[0]);
	} else if (temp->cleaner < 0) {
		rc = error_set(err, "cannot start a process: %m");
		rmdir(folder);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[0]);
	temp->pipe_fd = ends[1];
	if (rc)
		close(ends[1]);
	else
		temp->path = strings_intern(strings, folder);
	return rc;
}

void temp_folder_close(const struct temp_folder *temp)
{
	if (!temp->path)
		return;
	close(temp->pipe_fd);
	TEMP_FAILURE_RETRY(waitpid(temp->cleaner, NULL, 0));
}
