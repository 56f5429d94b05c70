/* pools SCENE [N] - pools that mark their pieces with ipp.h. */
#include "t/subjects/subject.h"

#include "lib/ipp.h"

#include <malloc.h>
#include <sys/mman.h>

enum { PIECE = 100, CHUNK = 1000, MIB = 1 << 20 };

/* As Geant4's allocator: a list of free pieces, and a new chunk when that is empty. */
static __thread void *free_pieces;

static void push(void *piece)
{
	memcpy(piece, &free_pieces, sizeof(free_pieces));
	free_pieces = piece;
}

static FRAME void grow(void)
{
	char *chunk = malloc(CHUNK);

	for (size_t at = CHUNK; at; at -= PIECE)
		push(chunk + at - PIECE);
}

static FRAME void *get(void)
{
	if (!free_pieces)
		grow();

	void *piece = free_pieces;

	memcpy(&free_pieces, piece, sizeof(free_pieces));
	ipp_pool_alloc(piece, PIECE);
	return piece;
}

static void put(void *piece)
{
	ipp_pool_free(piece);
	push(piece);
}

static FRAME void innocent(void)
{
	put(get());
}

static FRAME void leaker(void)
{
	keep(get());
}

/* Only innocent() ever makes the pool grow. */
static void leaks(void)
{
	for (long i = 0; i < scene_number(); i++) {
		innocent();
		leaker();
	}
}

static FRAME char *reserve(size_t size)
{
	return malloc(size);
}

static FRAME void cut(char *start, size_t count, size_t stride, size_t size)
{
	for (size_t i = 0; i < count; i++)
		ipp_pool_alloc(start + i * stride, size);
}

/* The argument says what becomes of it. */
static void arena(void)
{
	char *block = reserve((size_t)64 * MIB);

	cut(block, 16, (size_t)4 * MIB, (size_t)3 * MIB);
	if (!strcmp(scene_argument, "reused"))
		cut(block, 16, (size_t)4 * MIB, MIB);
	else if (!strcmp(scene_argument, "freed"))
		free(block);
	else if (!strcmp(scene_argument, "overlaps"))
		cut(block + 8, 16, (size_t)4 * MIB, (size_t)3 * MIB);
	else if (!strcmp(scene_argument, "reset"))
		ipp_reset(), ipp_pool_free(block), cut(block + 8, 1, 0, PIECE), free(block);
}

/* Two huge blocks in turn, and a mapping that lies behind one that has been freed. */
static void far_apart(void)
{
	const size_t size = (size_t)1024 * MIB;
	char *first = reserve(size), *second = reserve(size);

	CHECK(first && second);
	for (size_t i = 0; i < 20000; i++)
		cut((i % 2 ? first : second) + size - PIECE - i * 40000, 1, 0, PIECE);
	free(second);
	cut(second + size / 2, 10, MIB, PIECE);
}

static void tiny(void)
{
	cut(reserve(MIB), MIB / 4, 4, 4);
}

static void *reallocates(void *unused)
{
	for (int i = 0; i < 500; i++) {
		char *block = reserve((size_t)256 << 10);

		cut(block, 1, 0, PIECE);
		free(realloc(block, MIB));
	}
	return unused;
}

/* The mappings of large blocks pass from one thread to the other at once. */
static void beside_realloc(void)
{
	CHECK(mallopt(M_MMAP_THRESHOLD, 128 << 10));

	pthread_t thread = start(reallocates, NULL);

	for (int i = 0; i < 500; i++)
		cut(reserve((size_t)256 << 10), 10, PIECE, PIECE);
	join(thread);
}

static void elsewhere(void)
{
	static char array[CHUNK];
	char *mapping = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	keep(reserve((size_t)8 * MIB));
	cut(array, 10, PIECE, PIECE);
	cut(mapping, 10, PIECE, PIECE);
	ipp_pool_free(array);
	ipp_pool_free(array);
	ipp_pool_free(array + 1);
	cut(NULL, 1, 0, PIECE);
	ipp_pool_free(NULL);
}

/* Threads hand out and take back random pieces of shared blocks, and the first frees some of those. */
enum { THREADS = 4, BLOCKS = 64, PLACES = 64, ROUNDS = 8, STEPS = 4000 };

static struct {
	char *start;
	size_t stride, sizes[PLACES];
} blocks[BLOCKS];
static unsigned seeds[THREADS];

static void *shuffle(void *argument)
{
	size_t thread = (size_t)argument;
	unsigned *seed = &seeds[thread];

	for (int step = 0; step < STEPS; step++) {
		size_t block = (size_t)rand_r(seed) % BLOCKS,
		       place = (size_t)rand_r(seed) % (PLACES / THREADS) * THREADS + thread;
		size_t *size = &blocks[block].sizes[place];
		char *piece = blocks[block].start + place * blocks[block].stride;

		*size = rand_r(seed) % 3 ? 1 + (size_t)rand_r(seed) % blocks[block].stride : 0;
		if (*size)
			cut(piece, 1, 0, *size);
		else
			ipp_pool_free(piece);
	}
	return NULL;
}

/* Prints the count and bytes of the live pieces, and of what is left of the blocks. */
static void at_random(void)
{
	unsigned seed = (unsigned)scene_number();
	size_t count = 0, bytes = 0, whole = 0;
	pthread_t threads[THREADS];

	for (int round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < BLOCKS; i++) {
			if (round && rand_r(&seed) % 4)
				continue;
			free(blocks[i].start);
			memset(&blocks[i], 0, sizeof(*blocks));
			blocks[i].stride = 1 + (size_t)rand_r(&seed) % ((size_t)2 << rand_r(&seed) % 21);
			blocks[i].start = reserve(PLACES * blocks[i].stride);
		}
		for (size_t i = 0; i < THREADS; i++) {
			seeds[i] = (unsigned)rand_r(&seed);
			threads[i] = start(shuffle, (void *)i);
		}
		for (size_t i = 0; i < THREADS; i++)
			join(threads[i]);
	}
	for (size_t i = 0; i < BLOCKS; i++) {
		whole += PLACES * blocks[i].stride;
		for (size_t place = 0; place < PLACES; place++) {
			count += blocks[i].sizes[place] > 0;
			bytes += blocks[i].sizes[place];
		}
	}
	printf("%zu %zu %d %zu\n", count, bytes, BLOCKS, whole - bytes);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "leaks", leaks },         { "arena", arena }, { "elsewhere", elsewhere },
		{ "far-apart", far_apart }, { "tiny", tiny },   { "beside-realloc", beside_realloc },
		{ "random", at_random },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
