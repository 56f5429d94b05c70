// Imitates runtimes that inspect signal state before they change it, and pass it on to their children.
// They must see exactly what they set, whichever way it was set or restored.
#include "hazard.h"
#include <setjmp.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

static volatile sig_atomic_t calls;
static sigjmp_buf escape;

static void count(int sig)
{
	calls += sig > 0;
}

static void block_everything(int sig)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	if (sig == SIGUSR2)
		siglongjmp(escape, 1);
}

static int blocked(int sig)
{
	sigset_t now;

	CHECK(pthread_sigmask(SIG_BLOCK, NULL, &now) == 0);
	return sigismember(&now, sig);
}

static void mask_prof(int how)
{
	sigset_t prof;

	CHECK(sigemptyset(&prof) == 0 && sigaddset(&prof, SIGPROF) == 0 &&
	      sigprocmask(how, &prof, NULL) == 0);
}

static void actions(void)
{
	struct sigaction seen, mine = { .sa_handler = count, .sa_flags = (int)SA_RESETHAND };

	for (int sig = 1; sig < 32; sig++)
		CHECK(sigaction(sig, NULL, &seen) == 0 &&
		      (seen.sa_handler == SIG_DFL || seen.sa_handler == SIG_IGN));
	CHECK(sigaction(SIGKILL, &mine, NULL) == -1 && errno == EINVAL && signal(0, count) == SIG_ERR);
	sigfillset(&mine.sa_mask);
	for (int sig = SIGTERM; sig <= SIGURG; sig += SIGURG - SIGTERM) {
		CHECK(sigaction(sig, &mine, NULL) == 0 && sigaction(sig, NULL, &seen) == 0);
		CHECK(seen.sa_handler == count && sigismember(&seen.sa_mask, SIGPROF) &&
		      !(seen.sa_flags & SA_SIGINFO));
		calls = 0;
		CHECK(raise(sig) == 0 && calls == 1 && signal(sig, SIG_DFL) == SIG_DFL);
	}
}

static void *inherit(void *arg)
{
	CHECK(blocked(SIGPROF) && blocked(SIGSEGV));
	return arg;
}

static void masks(void)
{
	sigset_t all, before, pending;

	CHECK(signal(SIGUSR1, block_everything) == SIG_DFL && raise(SIGUSR1) == 0 && !blocked(SIGPROF));
	signal(SIGUSR2, block_everything);
	if (!sigsetjmp(escape, 1))
		raise(SIGUSR2);
	CHECK(!blocked(SIGPROF) && !blocked(SIGSEGV));

	sigfillset(&all);
	CHECK(sigprocmask(SIG_BLOCK, &all, &before) == 0);
	join(start(inherit, NULL));
	burn(0.03);
	CHECK(sigpending(&pending) == 0 && !sigismember(&pending, SIGPROF));

	struct signalfd_siginfo info;
	int fd = signalfd(-1, &all, SFD_NONBLOCK);

	CHECK(kill(getpid(), SIGPROF) == 0 && read(fd, &info, sizeof(info)) > 0 && info.ssi_signo == SIGPROF);
	burn(0.03);
	CHECK(read(fd, &info, sizeof(info)) == -1 && close(fd) == 0);
	CHECK(sigprocmask(SIG_SETMASK, &before, NULL) == 0);

	calls = 0;
	signal(SIGPROF, count);
	mask_prof(SIG_BLOCK);
	burn(0.03);
	CHECK(raise(SIGPROF) == 0 && calls == 0 && sigpending(&pending) == 0 &&
	      sigismember(&pending, SIGPROF));
	mask_prof(SIG_UNBLOCK);
	burn(0.03);
	CHECK(calls == 1);
}

/* The child has an empty environment, and so no profiler to hide anything from it. */
static void children(char *program)
{
	char *argv[] = { program, "child", NULL }, *none[] = { NULL };
	int status;
	pid_t pid;

	signal(SIGPROF, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	mask_prof(SIG_BLOCK);
	CHECK(posix_spawn(&pid, "/proc/self/exe", NULL, NULL, argv, none) == 0);
	CHECK(waitpid(pid, &status, 0) == pid && status == 0);
	burn(0.03);
	argv[1] = "last";
	execve("/proc/self/exe", argv, none);
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		CHECK(blocked(SIGPROF) && !blocked(SIGSEGV));
		CHECK(signal(SIGPROF, SIG_IGN) == SIG_IGN && signal(SIGTERM, SIG_IGN) == SIG_IGN);
		return strcmp(argv[1], "last") ? 0 : ok();
	}
	actions();
	masks();
	children(argv[0]);
	return 1;
}
