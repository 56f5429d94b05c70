/* many SCENE [N] - work that is spread over many short processes or threads, or is often interrupted. */
#include "t/subjects/subject.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { CHILDREN = 300, PAGE = 4096 };

static double milliseconds(int who)
{
	struct rusage usage;

	CHECK(getrusage(who, &usage) == 0);
	return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
	       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

static void in_children(void (*work)(void))
{
	for (int i = 0; i < CHILDREN; i++) {
		pid_t pid = fork();

		if (pid == 0) {
			work();
			_exit(0);
		}
		CHECK(pid > 0 && waitpid(pid, NULL, 0) == pid);
	}
	printf("%.0f\n", milliseconds(RUSAGE_SELF) + milliseconds(RUSAGE_CHILDREN));
}

static void brief(void)
{
	compute(0.002);
}

static void brief_and_exec(void)
{
	brief();
	execl("/proc/self/exe", "many", "nothing", NULL);
}

static void brief_as_orphan(void)
{
	pid_t parent = getpid();

	if (fork() != 0)
		return;
	while (getppid() == parent)
		usleep(200);
	brief();
}

static void nap(void)
{
	usleep(2000);
}

static inline __attribute__((always_inline)) void touch(long pages)
{
	char *start =
		mmap(NULL, (size_t)pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(start != MAP_FAILED && madvise(start, (size_t)pages * PAGE, MADV_NOHUGEPAGE) == 0);
	for (long i = 0; i < pages; i++)
		((volatile char *)start)[i * PAGE] = 1;
	CHECK(munmap(start, (size_t)pages * PAGE) == 0);
}

static void fifty_pages(void)
{
	touch(50);
}

static void nothing(void)
{
}

static void forks(void)
{
	in_children(!strcmp(scene_argument, "exec")      ? brief_and_exec
		    : !strcmp(scene_argument, "orphans") ? brief_as_orphan
		    : !strcmp(scene_argument, "nap")     ? nap
		    : !strcmp(scene_argument, "touch")   ? fifty_pages
							 : brief);
}

static FRAME void *worker(void *number)
{
	char name[16];

	snprintf(name, sizeof(name), "w%ld", (long)number < 4200 ? (long)number : 0);
	CHECK(pthread_setname_np(pthread_self(), name) == 0);
	keep(malloc(1000));
	return NULL;
}

static void threads(void)
{
	for (long i = 1; i <= scene_number(); i++)
		join(start(worker, (void *)i));
}

static void empty_handler(int sig)
{
	(void)sig;
}

static void set_real_mask(uint64_t mask)
{
	CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask)) == 0);
}

/* Lets two signals and a sample arrive at one moment, as they do when a thread gets its CPU back. */
static FRAME void signalled(void)
{
	struct sigaction action = { .sa_handler = empty_handler,
				    .sa_flags = scene_number() ? SA_ONSTACK : 0 };

	CHECK(sigaction(SIGURG, &action, NULL) == 0 && sigaction(SIGCHLD, &action, NULL) == 0);
	for (int i = 0; i < 20; i++) {
		set_real_mask(UINT64_MAX);
		compute(0.01);
		CHECK(raise(SIGURG) == 0 && raise(SIGCHLD) == 0);
		set_real_mask(0);
	}
}

/* Its one sample comes as late as it would on an overloaded core. */
static void late(void)
{
	set_real_mask(UINT64_MAX);
	compute(0.2);
	set_real_mask(0);
}

static void move_to(size_t cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(sched_setaffinity(0, sizeof(set), &set) == 0);
}

/* Each causes 100,000 page faults a second, for as long as it runs. */
#define FAULTER(name)                                      \
	static FRAME void name(void)                       \
	{                                                  \
		for (int i = 0; i < 30; i++) {             \
			double end = cpu_seconds() + 0.01; \
			touch(1000);                       \
			compute(end - cpu_seconds());      \
		}                                          \
	}
FAULTER(unseen)
FAULTER(first)
FAULTER(second)

static void moves(void)
{
	move_to(1);
	unseen();
	move_to(0);
	first();
	second();
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "nothing", nothing },     { "forks", forks }, { "threads", threads },
		{ "signalled", signalled }, { "late", late },   { "moves", moves },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
