#include "navigator/cli/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyse/base/progress.h"
#include "analyse/report/db/db.h"

/* A private folder, and a process that removes it once this one lets go of a pipe, be it by SIGKILL. */
struct scratch {
	const char *folder;
	pid_t cleaner;
	int pipe_fd;
};

static void remove_folder(const char *folder)
{
	DIR *entries = opendir(folder);
	for (const struct dirent *entry; entries && (entry = readdir(entries));)
		unlinkat(dirfd(entries), entry->d_name, 0);
	rmdir(folder);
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
	remove_folder(folder);
	_exit(0);
}

static int scratch_open(struct scratch *scratch, struct strings *strings, struct error *err)
{
	const char *parent = getenv("TMPDIR");
	char folder[PATH_MAX];
	int ends[2];
	parent = parent && *parent ? parent : "/tmp";
	snprintf(folder, sizeof folder, "%s/ipp-navigator.XXXXXX", parent);
	if (pipe2(ends, O_CLOEXEC) != 0)
		return error_set(err, "cannot make a pipe: %m");

	/* The cleaner keeps them blocked, and until it runs none may end this process. */
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	int rc = 0;
	if (!mkdtemp(folder)) {
		rc = error_set(err, "%s: cannot make a folder for the database: %m; set TMPDIR", parent);
	} else if ((scratch->cleaner = fork()) == 0) {
		close(ends[1]);
		run_cleaner(folder, ends[0]);
	} else if (scratch->cleaner < 0) {
		rc = error_set(err, "cannot start a process: %m");
		rmdir(folder);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[0]);
	scratch->pipe_fd = ends[1];
	if (rc)
		close(ends[1]);
	else
		scratch->folder = strings_intern(strings, folder);
	return rc;
}

static void scratch_close(const struct scratch *scratch)
{
	if (!scratch->folder)
		return;
	close(scratch->pipe_fd);
	TEMP_FAILURE_RETRY(waitpid(scratch->cleaner, NULL, 0));
}

static int analyse(const char *const *dumps, uint32_t count, const char *database, bool with_source,
		   struct error *err)
{
	progress_enable(false);
	const int rc = db_from_dumps(database, dumps, count, with_source, err);
	progress_end();
	malloc_trim(0);
	return rc;
}

static int find_database(struct store_file *file, const char *const *inputs, uint32_t count, enum side side,
			 struct scratch *scratch, struct strings *strings, struct error *err)
{
	for (uint32_t i = 0; i < count; i++) {
		if (!database_is_meant(inputs[i]))
			continue;
		if (count > 1)
			return error_set(err, "%s: is no dump; give one database, or any number of dumps",
					 inputs[i]);
		*file = (struct store_file){ .path = inputs[i], .name = inputs[i] };
		return 0;
	}
	if (!scratch->folder && scratch_open(scratch, strings, err))
		return -1;
	size_t length = strlen(inputs[0]);
	while (length > 1 && inputs[0][length - 1] == '/')
		length--;
	*file = (struct store_file){
		.path = strings_format(strings, "%s/%d.db", scratch->folder, side),
		.name = strings_format(strings, count > 1 ? "%.*s and %u more" : "%.*s", (int)length,
				       inputs[0], count - 1),
		.is_temporary = true,
	};
	return analyse(inputs, count, file->path, side == SIDE_RUN, err);
}

struct store *inputs_open(const struct options *options, struct store_file files[SIDES],
			  struct strings *strings, struct error *err)
{
	struct scratch scratch = { 0 };
	struct store *store = NULL;
	files[SIDE_BASELINE] = (struct store_file){ 0 };
	if (find_database(&files[SIDE_RUN], options->inputs.items, options->inputs.count, SIDE_RUN, &scratch,
			  strings, err) == 0 &&
	    (!options->baseline || find_database(&files[SIDE_BASELINE], &options->baseline, 1, SIDE_BASELINE,
						 &scratch, strings, err) == 0))
		store = store_open(files, err);
	/* An open database stays readable without its name. */
	scratch_close(&scratch);
	return store;
}
