/* limits SCENE - programs that need all of their limits, or have to be alone in their process. */
#include "t/subjects/subject.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

enum { NOBODY = 65534 };

/* As Fortran's threadprivate arrays are. */
#ifdef PRIVATE_MEGABYTES
static __thread char private_array[PRIVATE_MEGABYTES << 20];
#else
static __thread char private_array[1];
#endif

/* The first number after `key` in a status file. */
static long status_field(const char *path, const char *key)
{
	char line[256];
	long value = -1;
	FILE *status = fopen(path, "re");

	CHECK(status);
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, key, strlen(key)))
			value = strtol(line + strlen(key), NULL, 10);
	CHECK(fclose(status) == 0);
	return value;
}

/* Prints the kilobytes that are mapped and resident, and the number of threads. */
static void sizes(void)
{
	keep(private_array);
	burn(0.05);
	printf("%ld %ld %ld\n", status_field("/proc/self/status", "VmSize:"),
	       status_field("/proc/self/status", "VmRSS:"), status_field("/proc/self/status", "Threads:"));
}

static FRAME void afterwards(void)
{
	usleep(200000);
}

static void new_user_namespace(void)
{
	CHECK((scene_number() ? syscall(SYS_unshare, CLONE_NEWUSER) : unshare(CLONE_NEWUSER)) == 0);
	afterwards();
}

/* Prints the number of threads, none of which may still be root's. */
static void drops_privileges(void)
{
	char path[300];
	int threads = 0;

	CHECK(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);

	DIR *tasks = opendir("/proc/self/task");

	CHECK(tasks);
	for (const struct dirent *task; (task = readdir(tasks));) {
		if (*task->d_name == '.')
			continue;
		snprintf(path, sizeof(path), "/proc/self/task/%s/status", task->d_name);
		CHECK(status_field(path, "Uid:") == NOBODY && status_field(path, "Gid:") == NOBODY);
		threads++;
	}
	CHECK(closedir(tasks) == 0);
	printf("%d\n", threads);
}

/* Every signal but SIGUSR2, which is for --dump-signal, reaches a descriptor that is asked for all of them.
 */
static void reads_signals(void)
{
	struct signalfd_siginfo info;
	sigset_t all;

	CHECK(sigfillset(&all) == 0 && sigprocmask(SIG_BLOCK, &all, NULL) == 0);

	int fd = signalfd(-1, &all, SFD_NONBLOCK);
	const sigset_t *volatile none = NULL;

	CHECK(signalfd(-1, none, 0) < 0); // NOLINT(clang-analyzer-core.NonNullParamChecker)
	for (int i = 0; i < 20; i++) {
		usleep(2000);
		CHECK(kill(getpid(), SIGUSR2) == 0 && read(fd, &info, sizeof(info)) < 0 && errno == EAGAIN);
		CHECK(kill(getpid(), SIGSTKFLT) == 0 && usleep(2000) == 0);
		CHECK(read(fd, &info, sizeof(info)) == sizeof(info) && info.ssi_signo == SIGSTKFLT);
	}
}

/* Replaces the helper threads more often than -D looks for its flag. */
static void changes_user_often(void)
{
	CHECK(close(open("flag", O_CREAT | O_WRONLY, 0600)) == 0);
	for (double end = wall_seconds() + 20; access("flag", F_OK) == 0; usleep(10000))
		CHECK(setuid(getuid()) == 0 && wall_seconds() < end);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "sizes", sizes },
		{ "new-user-namespace", new_user_namespace },
		{ "drops-privileges", drops_privileges },
		{ "reads-signals", reads_signals },
		{ "changes-user-often", changes_user_often },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
