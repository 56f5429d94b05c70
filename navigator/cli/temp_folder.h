/* temp_folder.h - a private folder under $TMPDIR that is removed even if this process gets SIGKILL.
 * A child process, the cleaner, waits on a pipe and removes the folder once this process's end of it is
 * closed. */
#ifndef NAVIGATOR_CLI_TEMP_FOLDER_H
#define NAVIGATOR_CLI_TEMP_FOLDER_H

#include <sys/types.h>

#include "analyse/base/error.h"
#include "analyse/base/strings.h"

struct temp_folder {
	const char *path; /* NULL unless it is open */
	pid_t cleaner;
	int pipe_fd;
};

/* This forks, so call it before any thread starts. The path is interned in the pool. */
int temp_folder_open(struct temp_folder *temp, struct strings *strings, struct error *err);

/* Returns once the folder is removed. It does nothing for a zeroed struct. */
void temp_folder_close(const struct temp_folder *temp);

/* Removes the hidden file in which an analysis was writing its database when it died. */
void temp_folder_remove_unfinished(const char *folder);

#endif
