/* heap SCENE - uses the heap and the address space in ways whose every byte is known. */
#include "t/subjects/subject.h"

#include <malloc.h>
#include <setjmp.h>
#include <sys/mman.h>

enum { KIB = 1024, MIB = 1024 * KIB, PAGE = 4096 };

static void *volatile held[4096];
static volatile size_t huge = SIZE_MAX / 2;

#define TAKER(name, call)                    \
	static FRAME void *name(size_t size) \
	{                                    \
		return call;                 \
	}
TAKER(by_malloc, malloc(size))
TAKER(by_calloc, calloc(size / 2, 2))
TAKER(by_aligned_alloc, aligned_alloc(64, size))
TAKER(by_memalign, memalign(256, size))
TAKER(by_valloc, valloc(size))
TAKER(by_pvalloc, pvalloc(size))
TAKER(by_posix_memalign, posix_memalign((void **)&held[0], 128, size) ? NULL : held[0])
TAKER(by_realloc, realloc(held[1], size))
TAKER(by_reallocarray, reallocarray(held[2], size / 4, 4))
TAKER(early, malloc(size))
TAKER(at_peak, malloc(size))
TAKER(throughout, malloc(size))
TAKER(late, malloc(size))
TAKER(temporary, malloc(size))
TAKER(lasting, malloc(size))
TAKER(small, malloc(size))
TAKER(large, malloc(size))
TAKER(mapper, mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
TAKER(remapper, mremap(held[0], PAGE, size, MREMAP_MAYMOVE))
TAKER(overlayer, mmap(held[0], size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0))
TAKER(breaker, sbrk((intptr_t)size))

/* Each form takes 192 and 320 bytes, of which it keeps the second block, and fails once. */
static void forms(void)
{
	void *(*takers[])(size_t) = { by_malloc, by_calloc,  by_aligned_alloc, by_memalign,
				      by_valloc, by_pvalloc, by_posix_memalign };

	for (size_t i = 0; i < COUNT(takers); i++) {
		free(takers[i](192));
		held[3 + i] = takers[i](320);
		CHECK(!takers[i](huge));
	}
	for (size_t size = 192; size <= 320; size += 128) {
		held[1] = by_realloc(size);
		held[2] = by_reallocarray(size);
	}
	CHECK(!by_realloc(huge) && !by_reallocarray(huge));
}

/* The heap is largest with at_peak and throughout: 13 units. Each stack's own peaks add up to 25. */
static void *peak_with(void *unit_bytes)
{
	size_t unit = (size_t)unit_bytes;

	held[0] = throughout(unit);
	free(early(5 * unit));
	for (int i = 1; i <= 3; i++)
		held[i] = at_peak(4 * unit);
	for (int i = 1; i <= 3; i++)
		free(held[i]);
	held[1] = late(7 * unit);
	return NULL;
}

static void peak(void)
{
	peak_with((void *)1000);
}

static pthread_barrier_t step;

static void *free_all(void *count)
{
	for (size_t i = 0; i < (size_t)count; i++)
		free(held[i]);
	return NULL;
}

static void *producer(void *first)
{
	for (size_t i = 0; i < 1000; i++)
		held[(size_t)first + i] = at_peak(4000);
	pthread_barrier_wait(&step);
	return NULL;
}

/* Two threads take 8,000,000 bytes; a third frees three quarters; then 3,000,000 more are taken. */
static void shared(void)
{
	CHECK(pthread_barrier_init(&step, NULL, 2) == 0);

	pthread_t first = start(producer, (void *)0), second = start(producer, (void *)1000);

	join(first);
	join(second);
	join(start(free_all, (void *)1500));
	held[0] = late(3000000);
}

static void *free_when_told(void *arg)
{
	pthread_barrier_wait(&step);
	return free_all(arg);
}

static void temporaries(void)
{
	for (int i = 0; i < 10; i++) {
		held[0] = lasting(30);
		free(temporary(100));
		free(held[0]);
	}
	CHECK(pthread_barrier_init(&step, NULL, 2) == 0);

	pthread_t other = start(free_when_told, (void *)2);

	held[0] = lasting(30);
	held[1] = temporary(100);
	pthread_barrier_wait(&step);
	join(other);
}

/* 2,000,000 small blocks and 2,000 large ones, of 200,000,000 bytes each kind; half of the large stay. */
static void mixture(void)
{
	for (int i = 0; i < 2000; i++) {
		for (int j = 0; j < 1000; j++)
			free(small(100));
		held[i] = large(100000);
		if (i % 2)
			free(held[i]);
	}
}

static void growth(void)
{
	for (int i = 0; i < 35; i++) {
		held[i] = large(MIB);
		memset(held[i], 1, MIB);
		compute(0.005);
	}
	free_all((void *)35);
	compute(0.02);
}

static void *stay(void *unused)
{
	pause();
	return unused;
}

static void growth_with_thread(void)
{
	start(stay, NULL);
	growth();
	for (int i = 0; i < 10; i++) {
		free(large(MIB));
		compute(0.005);
	}
}

/* The resident size falls by 64 MiB twice: with the heap, and without it. Each fall is followed by one more
 * MiB of heap. */
static void falls(void)
{
	const size_t size = (size_t)64 * MIB;
	void *mapped =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	memset(held[0] = large(size), 1, size);
	usleep(40000);
	free(large(16));
	usleep(5000);
	free(held[0]);
	usleep(5000);
	held[1] = large(MIB);
	munmap(mapped, size);
	usleep(40000);
	held[2] = large(MIB);
}

/* A step, a quiet time, a short spike and another quiet time. */
static void steps(void)
{
	held[0] = large((size_t)100 * MIB);
	usleep(200000);
	free(large((size_t)50 * MIB));
	usleep(200000);
}

/* The clock is read while small blocks come and go, which never reach the total. */
static void level_with_thread(void)
{
	start(stay, NULL);
	held[0] = large(MIB);
	for (int round = 0; round < 5; round++) {
		usleep(10000);
		for (int i = 0; i < 2000; i++)
			churn(16);
	}
}

static void long_run(void)
{
	for (double end = cpu_seconds() + 2.5; cpu_seconds() < end;)
		free(large(MIB));
}

static sigjmp_buf escape;

static void leave_handler(int sig)
{
	siglongjmp(escape, sig);
}

static FRAME void bottomless(void)
{
	free(small(1));
	if (huge)
		bottomless();
}

/* The stack overflows where it is deepest: inside the profiler's hook. */
static void *overflow(void *arg)
{
	static char stack[64 << 10];

	CHECK(sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL) == 0);
	CHECK(sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = leave_handler, .sa_flags = SA_ONSTACK },
			NULL) == 0);
	if (!sigsetjmp(escape, 1))
		bottomless();
	for (int i = 0; i < 1000; i++)
		held[i] = late(10);
	return arg;
}

static void jump(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 32 * KIB) == 0);
	CHECK(pthread_create(&thread, &attributes, overflow, NULL) == 0);
	join(thread);
}

enum { LEVELS = 20000 };

static int detour_level;
static FRAME void descend(int level);
static FRAME void detour(int level);

/* The two have frames of one size, so that a detour moves no other frame. */
#define DEFINE_LEVEL(name)                                                         \
	static FRAME void name(int level)                                          \
	{                                                                          \
		if (!detour_level || level == LEVELS)                              \
			free(small(detour_level ? (size_t)detour_level : 1));      \
		if (level < LEVELS)                                                \
			(level + 1 == detour_level ? detour : descend)(level + 1); \
		held[0] = NULL;                                                    \
	}

DEFINE_LEVEL(descend)
DEFINE_LEVEL(detour)

/* First it allocates at each level. Then it takes detours, each of which changes only one part of the stack.
 */
static void recursion(void)
{
	static const int levels[] = { 0, 10000, 500, 9000, LEVELS - 100, LEVELS - 1000 };

	for (size_t i = 0; i < COUNT(levels) && huge; i++) {
		detour_level = levels[i];
		descend(1);
	}
}

static void rounding(void)
{
	held[0] = small(100);
	printf("%zu\n", malloc_usable_size(held[0]));
}

static void free_first(void)
{
	free(held[0]);
}

__attribute__((destructor)) static void free_third(void)
{
	if (!strcmp(scene_argument, "at-exit"))
		free(held[2]);
}

static void leaks(void)
{
	held[0] = early(111);
	held[1] = lasting(222);
	held[2] = late(333);
	CHECK(atexit(free_first) == 0 && puts("done") >= 0);
}

static void mappings(void)
{
	char *ten = mapper(10 * PAGE);

	CHECK(munmap(ten + 2 * PAGE, 3 * PAGE) == 0 && munmap(ten + 1, 1) == -1);
	held[0] = ten + 9 * PAGE;
	overlayer(1);
	held[0] = mapper(1);
	CHECK(munmap(remapper(4 * PAGE), PAGE) == 0);
	breaker(5000);
	sbrk(-1000);
	held[0] = malloc(MIB);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "forms", forms },
		{ "peak", peak },
		{ "shared", shared },
		{ "temporaries", temporaries },
		{ "mixture", mixture },
		{ "growth", growth },
		{ "growth-with-thread", growth_with_thread },
		{ "falls", falls },
		{ "steps", steps },
		{ "level-with-thread", level_with_thread },
		{ "long-run", long_run },
		{ "rounding", rounding },
		{ "leaks", leaks },
		{ "jump", jump },
		{ "recursion", recursion },
		{ "mappings", mappings },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
