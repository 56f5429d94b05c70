/* busy-heap - allocates so often that the hooks put off their work; see lib/modes/heap/journal.h. */
#include "lib/ipp.h"
#include "t/subjects/subject.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/wait.h>

enum { PLACES = 4096, TAKERS = 4, THREADS = 3 };

struct block {
	void *address;
	size_t size;
	unsigned taker;
};

/* What each of the takers should be charged. */
static struct tally {
	uint64_t total, live, temporary, at_peak, largest;
} tallies[TAKERS];

static struct block blocks[PLACES];
static uint64_t random_state, live, peak;
static void *latest;

static uint32_t next_random(void)
{
	random_state = random_state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(random_state >> 33);
}

#define TAKER(name)                                             \
	static FRAME void *name(void *old, size_t size)         \
	{                                                       \
		return old ? realloc(old, size) : malloc(size); \
	}
TAKER(taker0)
TAKER(taker1)
TAKER(taker2)
TAKER(taker3)

/* Each `path` gives another stack. */
static FRAME void *take_along(uint32_t path, const struct block *block)
{
	static void *(*const takers[TAKERS])(void *, size_t) = { taker0, taker1, taker2, taker3 };
	void *address;

	if (path < 2)
		return takers[block->taker](block->address, block->size);
	if (path % 2) {
		address = take_along(path / 2, block);
		keep(address);
	} else {
		address = take_along(path / 2, block);
	}
	return address;
}

static void note_release(const struct block *block)
{
	live -= block->size;
	tallies[block->taker].live -= block->size;
	tallies[block->taker].temporary += block->address == latest ? block->size : 0;
}

static void take(struct block *block, uint32_t paths)
{
	block->taker = next_random() % TAKERS;
	block->size = 1 + next_random() % (next_random() % 300 ? 200 : 200000);
	latest = block->address = take_along(next_random() % paths, block);

	struct tally *tally = &tallies[block->taker];

	tally->total += block->size;
	tally->live += block->size;
	tally->largest = block->size > tally->largest ? block->size : tally->largest;
	if ((live += block->size) > peak) {
		peak = live;
		for (tally = tallies; tally < tallies + TAKERS; tally++)
			tally->at_peak = tally->live;
	}
}

/* Stretches with few places and stacks alternate with those that have many. */
static void take_and_free(long steps)
{
	for (long step = 0; step < steps; step++) {
		const uint32_t places = step / 5000 % 2 ? PLACES : 8, paths = step / 20000 % 2 ? 2000 : 2;
		struct block *block = &blocks[next_random() % places];

		if (block->address)
			note_release(block);
		if (block->address && next_random() % 50) {
			free(block->address);
			block->address = NULL;
		} else {
			take(block, paths);
		}
	}
}

/* stdio would allocate. */
static void print_tallies(void)
{
	for (const struct tally *tally = tallies; tally < tallies + TAKERS; tally++) {
		char line[128];
		const int length = snprintf(line, sizeof(line), "%lu %lu %lu %lu %lu\n", tally->total,
					    tally->live, tally->largest, tally->temporary, tally->at_peak);

		CHECK(write(1, line, (size_t)length) == length);
	}
}

static void is_alone(void)
{
	random_state = (uint64_t)scene_number();
	take_and_free(200000);
	print_tallies();
}

static sem_t turns[THREADS];

static void *takes_turns(void *turn)
{
	for (int round = 0; round < 2; round++) {
		CHECK(sem_wait(turn) == 0);
		FOR_CPU_SECONDS(0.06)
			take_and_free(30000);
		CHECK(sem_post(&turns[((sem_t *)turn - turns + 1) % THREADS]) == 0);
	}
	return NULL;
}

/* Each thread is busy for long enough to get the journal, and is asleep when the next one wants it. */
static void passes_on(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		CHECK(sem_init(&turns[i], 0, !i) == 0);
	for (int i = 0; i < THREADS; i++)
		threads[i] = start(takes_turns, &turns[i]);
	for (int i = 0; i < THREADS; i++)
		join(threads[i]);
	print_tallies();
}

static void *_Atomic mailbox;
static _Atomic bool is_done;

static void *intrudes(void *unused)
{
	while (!is_done) {
		usleep(5000);
		free(atomic_exchange(&mailbox, NULL));
	}
	return unused;
}

/* Another thread frees a block that the busy one has only just taken. */
static void is_interrupted(void)
{
	const pthread_t thread = start(intrudes, NULL);

	FOR_CPU_SECONDS(0.4) {
		for (int i = 0; i < 1000; i++)
			free(atomic_exchange(&mailbox, taker0(NULL, 24)));
		tallies[0].total += 24000;
	}
	is_done = true;
	join(thread);
	free(mailbox);
	tallies[0].largest = 24;
	print_tallies();
}

static FRAME void warm_up(void)
{
	FOR_CPU_SECONDS(0.01)
		for (int i = 0; i < 1000; i++)
			churn(10);
}

/* The last events before each of these must be on the right side of it. */
static void is_steered(void)
{
	warm_up();
	keep(taker0(NULL, 1));
	ipp_reset();
	warm_up();
	keep(taker1(NULL, 10));
	CHECK(ipp_dump("snapshot.gz") == 0);
	warm_up();
	keep(taker1(NULL, 100));

	const pid_t child = fork();

	if (!child) {
		warm_up();
		keep(taker2(NULL, 1000));
		exit(0);
	}
	CHECK(waitpid(child, NULL, 0) == child);
	warm_up();
	keep(taker3(NULL, 10000));
	abort();
}

static void frees_and_sleeps(void)
{
	void *large = taker0(NULL, 50 << 20);

	warm_up();
	free(large);
	usleep(200000);
}

/* The large block makes the library read the clock, so that all the others can wait in the journal. */
static void grows_and_sleeps(void)
{
	warm_up();
	free(taker0(NULL, 200000));
	for (int i = 0; i < 60; i++)
		blocks[i].address = taker1(NULL, 16000);
	usleep(200000);
	for (int i = 0; i < 60; i++)
		free(blocks[i].address);
	warm_up();
}

/* libc's own free() has no hook. */
static void frees_unseen(void)
{
	void (*const unseen_free)(void *) = (void (*)(void *))dlsym(dlopen("libc.so.6", RTLD_NOW), "free");

	warm_up();
	for (int i = 0; i < 1000; i++)
		unseen_free(taker0(NULL, 500));
	for (size_t size = 40; size < 400; size += 16) {
		unseen_free(taker1(NULL, size));
		free(taker2(NULL, size));
	}
}

static void stops(int sig)
{
	(void)sig;
	CHECK(sem_post(turns) == 0);
	CHECK(sem_wait(turns + 1) == 0);
}

static void *stays_busy(void *unused)
{
	while (!is_done)
		churn(10);
	return unused;
}

/* As a garbage collector does, this stops a thread wherever it is, which is mostly inside a hook. */
static void stops_the_holder(void)
{
	CHECK(sem_init(turns, 0, 0) == 0 && sem_init(turns + 1, 0, 0) == 0 &&
	      signal(SIGUSR1, stops) != SIG_ERR);

	const pthread_t thread = start(stays_busy, NULL);

	for (int i = 0; i < 10; i++) {
		usleep(70000);
		CHECK(pthread_kill(thread, SIGUSR1) == 0 && sem_wait(turns) == 0);
		keep(taker0(NULL, 100));
		CHECK(sem_post(turns + 1) == 0);
	}
	is_done = true;
	join(thread);
}

static void *joins_the_crowd(void *barrier)
{
	pthread_barrier_wait(barrier);
	for (int i = 0; i < 2000; i++)
		free(taker0(NULL, 10));
	pthread_barrier_wait(barrier);
	return NULL;
}

static void is_crowded(void)
{
	pthread_t threads[500];
	pthread_barrier_t barrier;

	CHECK(pthread_barrier_init(&barrier, NULL, COUNT(threads)) == 0);
	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start(joins_the_crowd, &barrier);
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "alone", is_alone },
		{ "passes-on", passes_on },
		{ "interrupted", is_interrupted },
		{ "crowded", is_crowded },
		{ "steered", is_steered },
		{ "frees-and-sleeps", frees_and_sleeps },
		{ "grows-and-sleeps", grows_and_sleeps },
		{ "frees-unseen", frees_unseen },
		{ "stops-the-holder", stops_the_holder },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
