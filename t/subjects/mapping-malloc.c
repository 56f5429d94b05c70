/* mapping-malloc.c - an allocator to preload. It maps each block, and traps if it is entered from inside
 * itself, where a real one would hang on its own lock. For programs with one thread. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HEADER_WORDS = 2 };

static volatile int depth;

static size_t *header_of(void *block)
{
	return (size_t *)block - HEADER_WORDS;
}

void *malloc(size_t size)
{
	size_t bytes = size + HEADER_WORDS * sizeof(size_t);

	if (depth++)
		__builtin_trap();

	size_t *header = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	header[0] = size;
	header[1] = bytes;
	depth--;
	return header + HEADER_WORDS;
}

void free(void *block)
{
	if (depth++)
		__builtin_trap();
	if (block)
		munmap(header_of(block), header_of(block)[1]);
	depth--;
}

void *calloc(size_t count, size_t size)
{
	return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
	void *block = malloc(size);

	if (old)
		memcpy(block, old, header_of(old)[0] < size ? header_of(old)[0] : size);
	free(old);
	return block;
}
