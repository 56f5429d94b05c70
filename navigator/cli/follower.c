#include "navigator/cli/follower.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "analyse/report/db/db.h"
#include "navigator/cli/temp_folder.h"

/* After a look, the follower rests for REST_RATIO times as long as it worked. While nothing changes, the
 * pause grows to a tenth of the time since the last change. */
enum { REST_RATIO = 9, QUIET_RATIO = 10, SHORTEST_PAUSE_S = 1, LONGEST_QUIET_PAUSE_S = 60, NICENESS = 10 };

static double now_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static pid_t fork_dependent(void)
{
	const pid_t parent = getpid(), child = fork();
	if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
		_exit(EXIT_FAILED);
	return child;
}

/* News is one packet: an empty string for a new database, or else what went wrong. */
static void send_news(int fd, const char *message)
{
	send(fd, message, strlen(message) + 1, MSG_NOSIGNAL);
}

/* A process that exits with EXIT_FAILED has run out of memory; see analyse/base/array.h. */
static int explain_death(const char *process, int status, struct error *err)
{
	if (!WIFSIGNALED(status))
		return error_set(err, "%s ran out of memory", process);
	if (WTERMSIG(status) == SIGKILL)
		return error_set(err, "%s was killed, which usually means that memory ran out", process);
	return error_set(err, "%s was ended by a signal: %s", process, strsignal(WTERMSIG(status)));
}

/* Returns whether the database was replaced, and sets the CPU time that this took. */
static bool analyse(const struct follower *follower, double *cpu_seconds)
{
	struct error err = { "" };
	struct rusage usage = { 0 };
	int status = 0;
	const pid_t worker = fork_dependent();
	if (worker == 0) {
		const int rc = db_from_dumps(follower->database, follower->stamp.words,
					     follower->stamp.word_count, true, follower->is_native, &err);
		send_news(follower->fd, rc ? err.message : "");
		_exit(rc ? EXIT_USAGE : EXIT_DONE); /* EXIT_FAILED would mean a death without news */
	}
	if (worker < 0 || TEMP_FAILURE_RETRY(wait4(worker, &status, 0, &usage)) < 0)
		error_set(&err, "cannot run the analysis: %m");
	else if (WIFSIGNALED(status) || WEXITSTATUS(status) == EXIT_FAILED)
		explain_death("the analysis", status, &err);
	if (*err.message) {
		temp_folder_remove_unfinished(follower->folder);
		send_news(follower->fd, err.message);
	}
	*cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
	return !*err.message && status == 0;
}

static _Noreturn void follow(struct follower *follower)
{
	double pause = SHORTEST_PAUSE_S, last_change = now_seconds();
	bool has_failed = false;
	signal(SIGCHLD, SIG_DFL);
	setpriority(PRIO_PROCESS, 0, NICENESS);
	for (;;) {
		poll(NULL, 0, (int)fmin(1000 * pause, INT32_MAX));
		const double start = now_seconds();
		const bool has_changed = input_stamp_update(&follower->stamp);
		double cpu_seconds = 0;
		if (has_changed)
			last_change = start;
		/* The cause of a failure may pass without a change to the dumps, as a full disk does. */
		if (has_changed || has_failed)
			has_failed = !analyse(follower, &cpu_seconds);
		pause = fmax(fmax(SHORTEST_PAUSE_S, REST_RATIO * fmax(now_seconds() - start, cpu_seconds)),
			     fmin(LONGEST_QUIET_PAUSE_S, (start - last_change) / QUIET_RATIO));
	}
}

int follower_start(struct follower *follower, struct error *err)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return error_set(err, "cannot make a pair of sockets: %m");
	const pid_t pid = fork_dependent();
	if (pid < 0)
		error_set(err, "cannot start a process: %m");
	follower->fd = ends[pid == 0];
	close(ends[pid != 0]);
	if (pid == 0)
		follow(follower);
	if (pid < 0) {
		close(follower->fd);
		return -1;
	}
	follower->pid = pid;
	return 0;
}

/* Returns the wait status. A process that has begun to exit keeps its own. */
static int end_process(struct follower *follower)
{
	int status = 0;
	kill(follower->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(follower->pid, &status, 0));
	close(follower->fd);
	follower->pid = 0;
	return status;
}

int follower_read(struct follower *follower, struct error *err)
{
	if (TEMP_FAILURE_RETRY(recv(follower->fd, err->message, sizeof err->message, 0)) > 0)
		return *err->message ? -1 : 0;
	explain_death("the process that follows the job", end_process(follower), err);
	return error_append(err, "; %s", "start ipp-navigator again");
}

void follower_stop(struct follower *follower)
{
	if (follower->pid)
		end_process(follower);
}
