/* timed.c - programs whose work has a known order in time, and programs that grow, hang or are killed. */
#include "t/subjects/subject.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { MEGABYTE = 1 << 20 };

static double began;
static void *held[80];

/* Phases begin at fixed times, so that a busy machine does not move them. */
static void sleep_until(double seconds)
{
	double left = began + seconds - wall_seconds();

	if (left > 0)
		usleep((useconds_t)(left * 1e6));
}

static FRAME void *take(size_t size)
{
	void *block = malloc(size);

	keep(block);
	return block;
}

static FRAME void use_resources(int count)
{
	for (int i = 0; i < count; i++) {
		keep(take(1000));
		keep(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
		CHECK(dup(0) > 0);
	}
}

/* One stack is used at 0, 0.3 and 0.6 s, with sleeps in between. A block is held from the first to the last.
 */
static void resources(void)
{
	void *block = take(5L * MEGABYTE);

	for (volatile int phase = 0; phase < 3; phase++) {
		sleep_until(0.3 * phase);
		use_resources(10 << phase);
	}
	free(block);
}

static FRAME void drip(void)
{
	keep(malloc(100));
}

/* A small leak in the second half, among millions of temporary blocks. */
static void churns(void)
{
	for (int drips = 0; wall_seconds() < began + 1;) {
		for (int i = 0; i < 1000; i++)
			free(take(1000));
		if (drips < 50 && wall_seconds() > began + 0.6) {
			drip();
			drips++;
		}
	}
}

static FRAME void fills(void)
{
	for (size_t i = 0; i < COUNT(held); i++)
		held[i] = malloc(100000);
}

static void (*at_leaf)(void);
static FRAME void left(unsigned path, int depth);
static FRAME void right(unsigned path, int depth);

#define BRANCH(name)                                                    \
	static FRAME void name(unsigned path, int depth)                \
	{                                                               \
		if (depth)                                              \
			(path & 1 ? left : right)(path / 2, depth - 1); \
		else                                                    \
			at_leaf();                                      \
	}
BRANCH(left)
BRANCH(right)

static FRAME void opens(void)
{
	close(dup(0));
}

static FRAME void allocates(void)
{
	free(take(100));
}

static FRAME void spins(void)
{
	spin(2000);
}

static void wander(int calls, int depth)
{
	static __thread unsigned seed = 1;

	for (int i = 0; i < calls; i++)
		left((unsigned)rand_r(&seed), depth);
}

static FRAME void early(int calls)
{
	wander(calls, 16);
}

static FRAME void late(int calls)
{
	wander(calls, 16);
}

/* More stacks and times than the axis can hold. It prints when the second part begins, in milliseconds. */
static void diverse(void)
{
	at_leaf = strcmp(scene_argument, "heap") ? opens : allocates;
	early(200000);
	usleep(100000);
	printf("%.0f\n", (wall_seconds() - began) * 1000);
	usleep(100000);
	late(100000);
}

/* Among many stacks, one takes 8 MB within microseconds and gives them back later. It prints a time in
 * between. */
static void holds_briefly(void)
{
	at_leaf = allocates;
	early(20000);
	fills();
	usleep(50000);
	printf("%.0f\n", (wall_seconds() - began) * 1000);
	usleep(50000);
	late(1000);
	for (size_t i = 0; i < COUNT(held); i++)
		free(held[i]);
}

static void *works_in_shifts(void *unused)
{
	while (wall_seconds() < began + 0.5 * (double)scene_number())
		early(100);
	while (wall_seconds() < began + (double)scene_number())
		late(100);
	return unused;
}

/* Two threads change from one function to the other half way through so many seconds. */
static void shifts(void)
{
	at_leaf = spins;

	pthread_t other = start(works_in_shifts, NULL);

	works_in_shifts(NULL);
	join(other);
}

static FRAME void hoard(size_t size)
{
	keep(memset(malloc(size), 1, size));
}

static void computes(void)
{
	compute((double)scene_number() / 1000);
}

static void is_killed(void)
{
	hoard(MEGABYTE);
	computes();
	raise(SIGKILL);
}

static void leaves_quietly(void)
{
	computes();
	syscall(SYS_exit_group, 0);
}

static void child_is_killed(void)
{
	if (!fork())
		is_killed();
	wait(NULL);
}

static void execs(void)
{
	computes();
	execl("/bin/true", "true", NULL);
}

/* It hardly uses its CPU. */
static void drips_and_is_killed(void)
{
	while (wall_seconds() < began + (double)scene_number() / 1000) {
		drip();
		usleep(10000);
	}
	raise(SIGKILL);
}

static void never_ends(void)
{
	at_leaf = allocates;
	for (;;)
		(*scene_argument == 'e' ? early : late)(100);
}

static long resident_megabytes(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss / 1024;
}

/* One large block is touched until so many megabytes are resident, and then the process is killed. */
static void outgrows(void)
{
	char *block = take((size_t)1024 * MEGABYTE);

	for (; resident_megabytes() < scene_number(); block += MEGABYTE / 4) {
		keep(memset(block, 1, MEGABYTE / 4));
		compute(0.0002);
	}
	raise(SIGKILL);
}

static FRAME void maps(size_t size, int fd)
{
	volatile char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
				    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);

	CHECK(pages != MAP_FAILED);
	for (size_t i = 0; i < size; i += 4096)
		pages[i] = 1;
}

static void maps_slowly(void)
{
	for (int i = 0; i < 35; i++) {
		maps(2L * MEGABYTE, -1);
		compute(0.01);
	}
}

/* 20 MB of small blocks, 40 that the allocator has free between them, and a large block of 30. */
static void *fragments(void *unused)
{
	static void *blocks[60 * 1024];

	for (size_t i = 0; i < COUNT(blocks); i++)
		blocks[i] = memset(malloc(1016), 1, 1016);
	for (size_t i = 0; i < COUNT(blocks); i++)
		if (i % 3 != 2)
			free(blocks[i]);
	compute(0.03);
	hoard(30L * MEGABYTE);
	return unused;
}

/* Besides those, 50 MB of a file and 70 of its own. */
static void has_all_kinds(void)
{
	int fd = open("mapped", O_RDWR | O_CREAT, 0600);

	if (*scene_argument)
		join(start(fragments, NULL));
	else
		fragments(NULL);
	CHECK(fd >= 0 && !unlink("mapped") && !ftruncate(fd, 50L * MEGABYTE));
	maps(50L * MEGABYTE, fd);
	maps(70L * MEGABYTE, -1);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static FRAME void *wants_lock(void *unused)
{
	pthread_mutex_lock(&lock);
	return unused;
}

static FRAME void *runs(void *unused)
{
	for (volatile bool goes_on = true; goes_on;)
		continue;
	return unused;
}

static FRAME void *sleeps(void *unused)
{
	sleep(100);
	FAIL("a sleep was cut short");
	return unused;
}

static void *computes_briefly(void *unused)
{
	compute(0.001);
	return unused;
}

/* No thread, not even the first, uses as much as a hundredth of a second. */
static void has_short_threads(void)
{
	for (int i = 0; i < 100; i++)
		join(start(computes_briefly, NULL));
	raise(SIGKILL);
}

static void *does_nothing(void *unused)
{
	return unused;
}

/* The threads end before their timers are due, and the first one mostly sleeps. */
static void has_idle_threads(void)
{
	for (int i = 0; i < 20; i++) {
		usleep(5000);
		join(start(does_nothing, NULL));
	}
	raise(SIGKILL);
}

/* A lock must be free again as soon as its descriptor, which is above the first 64, has been closed. */
static void relocks(void)
{
	while (dup(0) < 64)
		continue;
	start(runs, NULL);
	while (wall_seconds() < began + 0.5) {
		int fd = open("lock", O_RDWR | O_CREAT, 0600);

		CHECK(flock(fd, LOCK_EX | LOCK_NB) == 0);
		usleep(50);
		close(fd);
	}
	raise(SIGKILL);
}

static void stops(int sig)
{
	(void)sig;
	for (;;)
		pause();
}

static void *allocates_for_ever(void *unused)
{
	for (;;)
		allocates();
	return unused;
}

/* A signal handler stops threads wherever they are. It prints how often the first thread is then held up. */
static void stops_threads(void)
{
	int stalls = 0;

	signal(SIGUSR2, stops);
	for (int i = 0; i < 12; i++) {
		pthread_t thread = start(allocates_for_ever, NULL);

		usleep(3000);
		pthread_kill(thread, SIGUSR2);
	}
	for (int i = 0; i < 30; i++) {
		double before = wall_seconds();

		compute(0.01);
		stalls += wall_seconds() > before + 0.7;
	}
	printf("%d\n", stalls);
}

/* Beside another thread, the heap grows by less than a quarter, stays so for a while and is freed. */
static void levels_off(void)
{
	void *blocks[2];

	start(sleeps, NULL);
	for (size_t i = 0; i < COUNT(blocks); i++) {
		const size_t size = i ? 6L * MEGABYTE : 40L * MEGABYTE;

		keep(blocks[i] = memset(malloc(size), 1, size));
		compute(0.2);
	}
	for (size_t i = 0; i < COUNT(blocks); i++)
		free(blocks[i]);
}

static FRAME void crashes(void)
{
	static int *volatile nowhere;

	*nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

/* The file "ready" says that all threads are in place. */
static FRAME void hangs(void)
{
	pthread_mutex_lock(&lock);
	start(wants_lock, NULL);
	start(wants_lock, NULL);
	start(runs, NULL);
	start(sleeps, NULL);
	usleep(200000);
	if (*scene_argument)
		crashes();
	close(creat("ready", 0600));
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "resources", resources },
		{ "churns", churns },
		{ "diverse", diverse },
		{ "holds-briefly", holds_briefly },
		{ "shifts", shifts },
		{ "computes", computes },
		{ "is-killed", is_killed },
		{ "leaves-quietly", leaves_quietly },
		{ "child-is-killed", child_is_killed },
		{ "execs", execs },
		{ "drips", drips_and_is_killed },
		{ "never-ends", never_ends },
		{ "outgrows", outgrows },
		{ "maps-slowly", maps_slowly },
		{ "has-all-kinds", has_all_kinds },
		{ "short-threads", has_short_threads },
		{ "idle-threads", has_idle_threads },
		{ "relocks", relocks },
		{ "stops-threads", stops_threads },
		{ "levels-off", levels_off },
		{ "hangs", hangs },
	};

	began = wall_seconds();
	return play_scene(scenes, COUNT(scenes), argc, argv);
}
