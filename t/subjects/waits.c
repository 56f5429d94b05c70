/* waits SCENE - waits, computes, faults and calls the kernel in known amounts. */
#include "t/subjects/subject.h"

#include <alloca.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

static FRAME void sleeps(long milliseconds)
{
	double end = wall_seconds() + (double)milliseconds / 1000;

	CHECK(nanosleep(&(struct timespec){ milliseconds / 1000, milliseconds % 1000 * 1000000 }, NULL) == 0);
	CHECK(wall_seconds() >= end);
}

static FRAME void computes(double seconds)
{
	compute(seconds);
}

static FRAME void *sleeper(void *unused)
{
	sleeps(1000);
	computes(1);
	return unused;
}

/* Prints the milliseconds that it took. */
static FRAME void halves(void)
{
	double begin = wall_seconds();

	join(start(sleeper, NULL));
	printf("%.0f\n", (wall_seconds() - begin) * 1000);
}

static FRAME void naps(void)
{
	sleeps(1);
}

/* Every part is shorter than a period. Prints the milliseconds in which it did not run. */
static FRAME void alternating(void)
{
	double begin = wall_seconds() - cpu_seconds();

	for (int i = 0; i < 500; i++) {
		naps();
		computes(0.001);
	}
	printf("%.0f\n", (wall_seconds() - cpu_seconds() - begin) * 1000);
}

static void *rival(void *unused)
{
	computes(0.3);
	return unused;
}

static void on_one_core(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	CHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
}

static FRAME void crowded(void)
{
	on_one_core();

	pthread_t other = start(rival, NULL);

	computes(0.3);
	sleeps(200);
	join(other);
}

static _Atomic int is_done;

static void *long_rival(void *unused)
{
	computes(0.4);
	is_done = 1;
	return unused;
}

static FRAME void yields(void)
{
	sched_yield();
}

static FRAME void yielding(void)
{
	on_one_core();

	pthread_t other = start(long_rival, NULL);

	while (!is_done) {
		spin(100000);
		yields();
	}
	join(other);
}

/* Leaves stale return addresses on the stack, where the functions below then have their frames as they wait.
 */
static FRAME void litter(int depth)
{
	if (depth)
		litter(depth - 1);
}

static FRAME void with_buffer(int milliseconds)
{
	char buffer[3000];

	keep(buffer);
	CHECK(poll(NULL, 0, milliseconds) == 0);
}

static FRAME void with_alloca(int milliseconds)
{
	keep(alloca((size_t)milliseconds * 20 + 100));
	CHECK(poll(NULL, 0, milliseconds) == 0);
}

static FRAME void with_alignment(int milliseconds)
{
	_Alignas(256) char buffer[300];

	keep(buffer);
	CHECK(poll(NULL, 0, milliseconds) == 0);
}

static FRAME void by_pointer(int milliseconds)
{
	keep(alloca((size_t)milliseconds * 20 + 100));
	CHECK(poll(NULL, 0, milliseconds) == 0);
}

static FRAME void earlier_caller(void)
{
	char room[1000];

	keep(room);
	with_buffer(0);
}

static __attribute__((noipa)) void jumper(int milliseconds)
{
	with_buffer(milliseconds);
}

static FRAME void frames(void)
{
	void (*volatile pointer)(int) = by_pointer;

	litter(300);
	earlier_caller();
	with_buffer(100);
	litter(300);
	with_alloca(100);
	litter(300);
	with_alignment(100);
	litter(300);
	pointer(100);
	litter(300);
	jumper(100);
}

static void *idler(void *milliseconds)
{
	sleeps((intptr_t)milliseconds);
	return NULL;
}

/* Prints the share of a core, in percent, that the process uses while all of it sleeps. */
static FRAME void idle(void)
{
	long milliseconds = scene_number();
	pthread_t threads[200];

	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start(idler, (void *)(milliseconds + 500));
	sleeps(300);

	clock_t before = clock();

	sleeps(milliseconds);
	printf("%.2f\n", (double)(clock() - before) / CLOCKS_PER_SEC * 1e5 / (double)milliseconds);
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

static FRAME void forty(void)
{
	pthread_t threads[40];

	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start(idler, (void *)300);
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

static FRAME void *touches(void *pages)
{
	size_t page = (size_t)getpagesize(), bytes = (size_t)pages * page;
	char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	madvise(memory, bytes, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < bytes; at += page)
		((volatile char *)memory)[at] = 1;
	CHECK(munmap(memory, bytes) == 0);
	return NULL;
}

static FRAME void ten_thousand(void)
{
	touches((void *)10000);
}

static FRAME void pages(void)
{
	ten_thousand();
	join(start(touches, (void *)30000));
}

/* One system call causes more faults than a ring can hold. */
static FRAME void in_one_call(void)
{
	size_t bytes = 5000 * (size_t)getpagesize();
	char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, bytes, MADV_NOHUGEPAGE);
	CHECK(read(open("/dev/zero", O_RDONLY), memory, bytes) == (ssize_t)bytes);
	ten_thousand();
}

/* No thread has as many faults as a period. */
static FRAME void brief(void)
{
	for (int i = 0; i < 200; i++)
		join(start(touches, (void *)60));
}

static FRAME void switches(void)
{
	for (int i = 0; i < 1000; i++)
		naps();
}

static FRAME void in_child(void)
{
	touches((void *)10000);
}

static FRAME void forking(void)
{
	int status;

	ten_thousand();
	if (fork() == 0) {
		in_child();
		sleeps(200);
		exit(0);
	}
	CHECK(wait(&status) > 0 && status == 0);
	CHECK(execl("/", "/", NULL) < 0);
	touches((void *)10000);
}

/* unshare() needs no privilege for these flags, but refuses them to a process that has several threads. */
static FRAME void alone(void)
{
	for (int i = 0; i < 20; i++)
		CHECK(unshare(CLONE_THREAD) == 0 && unshare(CLONE_VM) == 0);
	CHECK(unshare(-1) < 0 && errno == EINVAL && setns(-1, 0) < 0 && errno == EBADF);
	sleeps(200);
}

static void *opens_late(void *unused)
{
	sleeps(300);
	CHECK(open("gate", O_WRONLY) >= 0);
	return unused;
}

/* The child waits for a named pipe before its exec, and so the parent waits inside posix_spawn(). */
static FRAME void spawning(void)
{
	posix_spawn_file_actions_t actions;
	pid_t child;

	CHECK(mkfifo("gate", 0600) == 0 && posix_spawn_file_actions_init(&actions) == 0 &&
	      posix_spawn_file_actions_addopen(&actions, 0, "gate", O_RDONLY, 0) == 0);

	pthread_t other = start(opens_late, NULL);

	CHECK(posix_spawn(&child, "/bin/true", &actions, NULL, (char *[]){ "true", NULL },
			  (char *[]){ NULL }) == 0);
	join(other);
	CHECK(wait(NULL) == child && unlink("gate") == 0);
}

static inline __attribute__((always_inline)) void read_megabytes(int fd, int count)
{
	static char buffer[1 << 20];

	while (count--)
		CHECK(read(fd, buffer, sizeof(buffer)) == sizeof(buffer));
}

static FRAME void reads_zeros(double seconds)
{
	int fd = open("/dev/zero", O_RDONLY);

	FOR_CPU_SECONDS(seconds)
		read_megabytes(fd, 8);
	CHECK(close(fd) == 0);
}

static void print_times(void)
{
	struct rusage usage;

	CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
	printf("%ld %ld\n", usage.ru_utime.tv_sec * 1000 + usage.ru_utime.tv_usec / 1000,
	       usage.ru_stime.tv_sec * 1000 + usage.ru_stime.tv_usec / 1000);
}

static FRAME void modes(void)
{
	computes(0.4);
	reads_zeros(0.6);
	print_times();
}

static FRAME void *reader(void *unused)
{
	reads_zeros(0.6);
	return unused;
}

static FRAME void *other_reader(void *unused)
{
	reads_zeros(0.6);
	return unused;
}

static FRAME void readers(void)
{
	pthread_t first = start(reader, NULL), second = start(other_reader, NULL);

	join(first);
	join(second);
}

static FRAME void kernel_first(void)
{
	for (int i = 0; i < 10; i++) {
		reads_zeros(0.03);
		computes(0.02);
	}
}

static FRAME void computes_briefly(void)
{
	spin(700000);
}

static FRAME void reads_briefly(int fd)
{
	for (double end = wall_seconds() + 0.0004; wall_seconds() < end;)
		read_megabytes(fd, 8);
}

/* The modes alternate between one scheduler tick and the next. */
static FRAME void mixed(void)
{
	int fd = open("/dev/zero", O_RDONLY);

	FOR_CPU_SECONDS(1.5) {
		computes_briefly();
		reads_briefly(fd);
		touches((void *)200);
	}
	print_times();
}

static FRAME void briefly(void)
{
	spin(50000);
}

static void branches(unsigned bits);

static FRAME void left(unsigned bits)
{
	branches(bits);
}

static FRAME void right(unsigned bits)
{
	branches(bits);
}

static FRAME void branches(unsigned bits)
{
	if (bits == 1)
		briefly();
	else
		(bits & 1 ? left : right)(bits >> 1);
}

static FRAME void fine(void)
{
	unsigned turn = 0;

	FOR_CPU_SECONDS(0.3 - cpu_seconds())
		branches(1024 + turn++ % 1024);
}

/* The same instructions in every run. */
static FRAME void counted(void)
{
	spin(500000000);
}

/* A signal that is raised inside any of these calls shows as EINTR or as a short transfer. */
static FRAME void restless(void)
{
	enum { BYTES = 256 << 10 };
	int fd = open("/dev/zero", O_RDONLY);
	char *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	for (double end = cpu_seconds() + 0.4; cpu_seconds() < end;) {
		for (int i = 0; i < 200; i++) {
			spin(300);
			CHECK(poll(NULL, 0, 0) == 0);
		}
		CHECK(read(fd, memory, BYTES) == BYTES && madvise(memory, BYTES, MADV_DONTNEED) == 0);
		CHECK(nanosleep(&(struct timespec){ 0, 1000 }, NULL) == 0);
	}
}

/* Stops and continues a sleeping process, as a batch system does to suspend a job. */
static FRAME void stopped(void)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		for (int i = 0; i < 10; i++)
			sleeps(40);
		exit(0);
	}
	for (int i = 0; i < 10; i++) {
		sleeps(15);
		CHECK(kill(child, SIGSTOP) == 0);
		sleeps(15);
		CHECK(kill(child, SIGCONT) == 0);
	}
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static volatile sig_atomic_t traps;

static void on_trap(int sig)
{
	traps += sig == SIGTRAP;
}

static FRAME void own_traps(void)
{
	sigset_t all, now;

	CHECK(signal(SIGTRAP, on_trap) == SIG_DFL && raise(SIGTRAP) == 0 && traps == 1);
	sigfillset(&all);
	CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
	ten_thousand();
	CHECK(sigpending(&now) == 0 && !sigismember(&now, SIGTRAP));
	CHECK(sigprocmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, SIGTRAP));
	CHECK(raise(SIGTRAP) == 0 && traps == 1);
	CHECK(sigprocmask(SIG_UNBLOCK, &all, NULL) == 0 && traps == 2);
}

static void *frees_signal_stack(void *unused)
{
	stack_t stack = { .ss_size = 64 << 10 };

	stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(sigaltstack(&stack, NULL) == 0 && munmap(stack.ss_sp, stack.ss_size) == 0);
	computes(0.0002);
	return unused;
}

static FRAME void freed_stacks(void)
{
	for (int i = 0; i < 200; i++)
		join(start(frees_signal_stack, NULL));
}

/* Prints the number of open descriptors, which it then closes, and forbids more. */
static FRAME void closing(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	while (readdir(folder))
		count++;
	CHECK(closedir(folder) == 0 && dprintf(1, "%d\n", count) > 0);
	for (int fd = 0; fd < 1024; fd++)
		close(fd);
	ten_thousand();
	sleeps(200);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "halves", halves },
		{ "alternating", alternating },
		{ "crowded", crowded },
		{ "frames", frames },
		{ "idle", idle },
		{ "pages", pages },
		{ "brief", brief },
		{ "switches", switches },
		{ "forking", forking },
		{ "modes", modes },
		{ "mixed", mixed },
		{ "forty", forty },
		{ "alone", alone },
		{ "spawning", spawning },
		{ "readers", readers },
		{ "kernel_first", kernel_first },
		{ "fine", fine },
		{ "yielding", yielding },
		{ "freed_stacks", freed_stacks },
		{ "in_one_call", in_one_call },
		{ "counted", counted },
		{ "restless", restless },
		{ "stopped", stopped },
		{ "own_traps", own_traps },
		{ "closing", closing },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
