/* run.c - starts a run, and spells what its processes pass on in IPP_OPTIONS. */
#include "lib/options/run.h"

#include "lib/base/sys.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>

#define TOKEN_NAME "%s/.ipp-" RUN_ID_FORMAT "-%lu"

/* A pid means one process only within one host and one pid namespace. */
static uint64_t pid_space(void)
{
	struct utsname system = { 0 };
	struct stat namespace;

	SYS(uname, &system);
	sys_stat("/proc/self/ns/pid", &namespace);
	return hash_text(system.nodename) ^ namespace.st_ino;
}

bool run_launched_me(const struct run *run)
{
	return run->pid == (uint64_t)sys_pid() && run->pid_space == pid_space();
}

uint64_t run_stderr_id(void)
{
	struct stat file;

	return sys_stat(NULL, &file) < 0 ? 0 : (hash_mix(file.st_dev) ^ hash_mix(file.st_ino << 1)) | 1;
}

/* Makes an empty file in the first folder that allows it. Returns `path`, or NULL if none does or the file
 * exists already. */
static const char *make_token(const struct run *run, const char *first_folder, uint64_t rank_mark,
			      char path[PATH_MAX])
{
	const char *folders[] = { first_folder, "/tmp", run->folder };
	long rc = -ENOENT;

	for (size_t i = 0; i < COUNT(folders) && rc < 0 && rc != -EEXIST; i++) {
		struct text text = text_start(path, PATH_MAX);

		if (!folders[i] || folders[i][0] != '/')
			continue;
		text_format(&text, TOKEN_NAME, folders[i], run->id, rank_mark);
		if (!text.cut)
			rc = SYS(mknodat, AT_FDCWD, path, S_IFREG | 0600, 0);
	}
	return rc == 0 ? path : NULL;
}

/* TMPDIR is not tried, because MPI launchers give the processes of each rank their own. */
bool run_claim_rank(const struct run *run, uint64_t rank)
{
	static char path[PATH_MAX];

	return make_token(run, NULL, rank + 1, path);
}

void run_release_rank(const struct run *run, uint64_t rank)
{
	static char path[PATH_MAX];
	const char *folders[] = { "/tmp", run->folder };
	int rc = -ENOENT;

	for (size_t i = 0; i < COUNT(folders) && rc < 0; i++) {
		struct text text = TEXT_IN(path);

		text_format(&text, TOKEN_NAME, folders[i], run->id, rank + 1);
		rc = sys_unlink(path);
	}
}

int run_start(struct options *options, const struct job *job, struct text *words)
{
	static char folder[PATH_MAX], token[PATH_MAX];
	struct run *run = &options->run;
	long rc = SYS(getcwd, folder, sizeof(folder));

	if (rc < 0 || folder[0] != '/') {
		if (!options->output || *options->output != '/')
			return rc < 0 ? (int)rc : -ENOENT;
		memcpy(folder, "/", sizeof("/"));
	}
	*run = (struct run){ .pid = (uint64_t)sys_pid(), .pid_space = pid_space(), .folder = folder };
	SYS(getrandom, &run->id, sizeof(run->id), GRND_NONBLOCK);
	run->id = (run->id ^ hash_mix(sys_clock_ns(CLOCK_REALTIME) ^ run->pid << 40)) | 1;
	run->stderr_id = run_stderr_id();
	run->token = options->target ? make_token(run, getenv("TMPDIR"), 0, token) : NULL;
	run->rank_mark = job->is_parallel ? job->rank + 1 : 0;

	text_format(words,
		    " --run-id %lu --run-pid %lu --run-pid-space %lu --run-rank %lu --run-stderr %lu "
		    "--run-folder ",
		    run->id, run->pid, run->pid_space, run->rank_mark, run->stderr_id);
	text_add_word(words, run->folder);
	if (run->token) {
		text_add(words, " --run-token ");
		text_add_word(words, run->token);
	}
	options->handover = (struct handover){ .pid = run->pid, .has_main_name = !options->target };
	return 0;
}

void run_add_path(const struct run *run, const char *path, struct text *text)
{
	if (*path != '/')
		text_format(text, "%s/", strcmp(run->folder, "/") != 0 ? run->folder : "");
	text_add(text, path);
}

void run_add_handover(const char *words, const struct handover *handover, struct text *text)
{
	const char *earlier = strstr(words, " --exec-pid ");

	text_add_bytes(text, words, earlier ? (size_t)(earlier - words) : strlen(words));
	text_format(text,
		    " --exec-pid %lu --exec-cpu-ns %lu --exec-main-name %lu --exec-written %lu "
		    "--exec-main-file %lu",
		    handover->pid, handover->cpu_ns, handover->has_main_name, handover->has_written,
		    handover->main_file);
}

bool run_owns(const struct run *run, const char *words)
{
	char mark[48];
	struct text text = TEXT_IN(mark);

	text_format(&text, " --run-id %lu ", run->id);
	return strstr(words, mark);
}
