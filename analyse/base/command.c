#include "analyse/base/command.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3 };

/* Runs the program on these standard streams. Returns 0 and stores its wait status, or returns an errno. */
static int spawn_and_wait(const char *const *argv, FILE *const streams[STREAMS], int *status)
{
	posix_spawn_file_actions_t actions;
	int error_number = posix_spawn_file_actions_init(&actions);
	pid_t child;

	if (error_number)
		return error_number;
	for (int fd = 0; fd < STREAMS; fd++)
		error_number =
			error_number ?: posix_spawn_file_actions_adddup2(&actions, fileno(streams[fd]), fd);
	error_number =
		error_number ?: posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error_number)
		return error_number;
	return TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0 ? errno : 0;
}

/* The program's streams are files in memory and not pipes, so that neither process can block the other. */
int command_filter(const char *const *argv, const char *text, size_t size, FILE *out, struct error *err)
{
	FILE *streams[STREAMS] = { 0 };
	char block[4096] = "";
	int error_number = 0, status = 0, rc = 0;

	for (int fd = 0; !error_number && fd < STREAMS; fd++)
		if (!(streams[fd] = fdopen(memfd_create(argv[0], MFD_CLOEXEC), "r+")))
			error_number = errno ?: EIO;
	if (!error_number &&
	    (fwrite(text, 1, size, streams[STDIN_FILENO]) != size || fflush(streams[STDIN_FILENO]) != 0 ||
	     fseek(streams[STDIN_FILENO], 0, SEEK_SET) != 0))
		error_number = errno ?: EIO;
	error_number = error_number ?: spawn_and_wait(argv, streams, &status);
	if (error_number) {
		rc = error_set(err, "cannot run %s: %s", argv[0], strerror(error_number));
	} else if (status != 0) {
		rewind(streams[STDERR_FILENO]);
		const char *cause;

		while ((cause = fgets(block, sizeof(block), streams[STDERR_FILENO])) && *cause == '\n')
			;
		cause = cause ?: WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no reason";
		rc = error_set(err, "%s failed: %.*s", argv[0], (int)strcspn(cause, "\n"), cause);
	} else {
		rewind(streams[STDOUT_FILENO]);
		for (size_t got; (got = fread(block, 1, sizeof(block), streams[STDOUT_FILENO]));)
			fwrite(block, 1, got, out);
	}
	for (int fd = 0; fd < STREAMS; fd++)
		if (streams[fd])
			fclose(streams[fd]);
	errno = error_number;
	return rc;
}
