/* children WAY - starts commands in that way for half a second, while SIGUSR2, which is for `ipp
 * --dump-signal`, rains on the process group. Each command must succeed. */
#include "t/subjects/subject.h"

#include <spawn.h>
#include <sys/wait.h>

static char *const command[] = { "/bin/true", NULL };

static void await(pid_t pid)
{
	int status;

	CHECK(pid > 0 && waitpid(pid, &status, 0) == pid && status == 0);
}

static void by_system(void)
{
	CHECK(system(command[0]) == 0);
}

static void by_popen(void)
{
	FILE *stream = popen(command[0], "r");

	CHECK(stream && pclose(stream) == 0);
}

static void by_spawn(void)
{
	posix_spawnattr_t attributes;
	sigset_t all, none;
	pid_t pid;

	CHECK(sigfillset(&all) == 0 && sigemptyset(&none) == 0 && posix_spawnattr_init(&attributes) == 0);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
	CHECK(posix_spawn(&pid, command[0], NULL, &attributes, command, environ) == 0);
	await(pid);
}

static void by_fork(void)
{
	pid_t pid = fork();

	if (pid == 0) {
		signal(SIGUSR2, SIG_DFL);
		_exit(execv(command[0], command));
	}
	await(pid);
}

static void by_vfork(void)
{
	pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)

	if (pid == 0) {
		execv(command[0], command);
		_exit(1);
	}
	await(pid);
}

static void *rain(void *unused)
{
	while (kill(0, SIGUSR2) == 0)
		usleep(200);
	return unused;
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "system", by_system }, { "popen", by_popen }, { "spawn", by_spawn },
		{ "fork", by_fork },     { "vfork", by_vfork },
	};

	CHECK(getpgrp() == getpid());
	start(rain, NULL);
	for (double end = wall_seconds() + 0.5; wall_seconds() < end;)
		play_scene(scenes, COUNT(scenes), argc, argv);
	return 0;
}
