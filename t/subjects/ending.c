/* ending SCENE - takes 1000 bytes in before_end(), and then ends, forks or execs as the scene says. */
#include "t/subjects/subject.h"

#include <assert.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static void *volatile held;
static int *volatile nowhere;

#define TAKER(name, size)            \
	static FRAME void name(void) \
	{                            \
		held = malloc(size); \
	}
TAKER(before_end, 1000)
TAKER(in_child, 200)
TAKER(after_failure, 30)

#define SCENE(name, ...)       \
	static void name(void) \
	{                      \
		__VA_ARGS__;   \
	}

static void *exit_five(void *arg)
{
	(void)arg;
	exit(5);
}

static void *outlive(void *main_thread)
{
	join((pthread_t)main_thread);
	return NULL;
}

static FRAME long recurse(long depth)
{
	volatile char room[1000] = { 1 };

	return depth < 0 ? 0 : recurse(depth + 1) + room[0];
}

static void *overflow_thread(void *arg)
{
	return (char *)arg + recurse(0);
}

static void *fault_blocked(void *arg)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	*nowhere = 1;
	return arg;
}

static void do_nothing(int sig)
{
	(void)sig;
}

static void raise_again(int sig)
{
	raise(sig);
}

static void fault_in_handler(int sig)
{
	*nowhere = sig;
}

static void masked_handler(void)
{
	struct sigaction action = { .sa_handler = fault_in_handler };

	sigfillset(&action.sa_mask);
	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
}

static void wait_for(pid_t pid)
{
	int status;

	CHECK(pid > 0 && waitpid(pid, &status, 0) == pid && status == 0);
}

static void fork_child(void (*work)(void))
{
	pid_t pid = fork();

	if (pid == 0) {
		work();
		_exit(0);
	}
	wait_for(pid);
}

static void allocates_awhile(void)
{
	for (int i = 0; i < 5; i++) {
		usleep(10000);
		in_child();
	}
}

static void vfork_child(void)
{
	pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)

	if (pid == 0)
		_exit(0);
	wait_for(pid);
}

static void bus_error(void)
{
	*(volatile char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0) = 1;
}

static void divide(void)
{
	volatile int zero = (int)scene_number(), seven = 7;

	exit(seven / zero);
}

static void write_to_nobody(void)
{
	int ends[2];

	CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && write(ends[1], "", 1) == 1);
}

static void one_shot(void)
{
	sigaction(SIGTERM, &(struct sigaction){ .sa_handler = raise_again, .sa_flags = (int)SA_RESETHAND },
		  NULL);
	raise(SIGTERM);
}

static void exec_fails(void)
{
	execl("/etc/passwd", "passwd", NULL);
	CHECK(errno == EACCES);
	execlp("no-such-program", "none", NULL);
	after_failure();
	compute(0.2);
}

static void *exec_five(void *both)
{
	pthread_barrier_wait(both);
	execl("/bin/sh", "sh", "-c", "exit 5", NULL);
	return NULL;
}

static void exit_against_exec(void)
{
	static pthread_barrier_t both;

	CHECK(pthread_barrier_init(&both, NULL, 2) == 0);
	start(exec_five, &both);
	pthread_barrier_wait(&both);
	usleep((useconds_t)scene_number());
	exit(5);
}

/* Execs with a sample pending. The new program unblocks every signal. */
static void exec_with_samples_blocked(void)
{
	uint64_t all = UINT64_MAX;

	CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof(all)) == 0);
	burn(0.05);
	keep(memset(malloc(64 << 20), 1, 64 << 20));
	execle("/proc/self/exe", "second", "unblocks", NULL, (char *[]){ NULL });
}

static void unblock(void)
{
	sigset_t none;

	CHECK(sigemptyset(&none) == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0);
}

SCENE(nothing, )
SCENE(by_exit, exit(3))
SCENE(by_thread, join(start(exit_five, NULL)))
SCENE(by_underscore, _exit(4))
SCENE(by_capital, _Exit(6))
SCENE(by_quick, quick_exit(7))
SCENE(by_last_thread, start(outlive, (void *)pthread_self()); pthread_exit(NULL))
SCENE(by_abort, abort())
SCENE(by_assert, assert(scene_number() == 1))
SCENE(abort_handled, signal(SIGABRT, do_nothing); assert(scene_number() == 1))
SCENE(abort_ignored, signal(SIGABRT, SIG_IGN); abort())
SCENE(fault, *nowhere = 1)
SCENE(blocked_fault, join(start(fault_blocked, NULL)))
SCENE(overflow, recurse(0))
SCENE(overflow_in_thread, join(start(overflow_thread, NULL)))
SCENE(overflow_handled, signal(SIGSEGV, do_nothing); recurse(0))
SCENE(illegal, __builtin_trap())
SCENE(by_signal, kill(getpid(), (int)scene_number()); pause())
SCENE(forks, fork_child(in_child); fork_child(nothing); vfork_child())
SCENE(forks_late, usleep(500000); before_end(); fork_child(allocates_awhile))
SCENE(execs, compute(0.2); execl("/proc/self/exe", "second", "computes", NULL))
SCENE(computes, compute(0.1))
SCENE(by_daemon, CHECK(daemon(1, 1) == 0); in_child())

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "return", nothing },
		{ "exit", by_exit },
		{ "exit-in-thread", by_thread },
		{ "_exit", by_underscore },
		{ "_Exit", by_capital },
		{ "quick_exit", by_quick },
		{ "last-thread", by_last_thread },
		{ "daemon", by_daemon },
		{ "abort", by_abort },
		{ "assert", by_assert },
		{ "abort-handled", abort_handled },
		{ "abort-ignored", abort_ignored },
		{ "fault", fault },
		{ "fault-in-handler", masked_handler },
		{ "fault-blocked", blocked_fault },
		{ "overflow", overflow },
		{ "overflow-in-thread", overflow_in_thread },
		{ "overflow-handled", overflow_handled },
		{ "bus-error", bus_error },
		{ "division", divide },
		{ "illegal", illegal },
		{ "broken-pipe", write_to_nobody },
		{ "one-shot-handler", one_shot },
		{ "signal", by_signal },
		{ "forks", forks },
		{ "forks-late", forks_late },
		{ "execs", execs },
		{ "computes", computes },
		{ "exec-fails", exec_fails },
		{ "exit-against-exec", exit_against_exec },
		{ "execs-blocked", exec_with_samples_blocked },
		{ "unblocks", unblock },
	};

	before_end();
	return play_scene(scenes, COUNT(scenes), argc, argv);
}
