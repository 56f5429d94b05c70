/* own-malloc - has an allocator built in, which never frees. */
#include "t/subjects/subject.h"

static _Alignas(16) char heap[16 << 20];
static size_t used;

void *malloc(size_t size)
{
	size_t rounded = (size + 16) & ~(size_t)15,
	       end = __atomic_add_fetch(&used, rounded, __ATOMIC_RELAXED);

	return end <= sizeof(heap) / 2 ? heap + end - rounded : NULL;
}

void *calloc(size_t count, size_t size)
{
	return realloc(NULL, count * size);
}

__attribute__((noinline)) void *realloc(void *old, size_t size)
{
	void *block = malloc(size);

	return block && old ? memmove(block, old, size) : block;
}

void free(void *block)
{
	(void)block;
}

int main(void)
{
	char *block = reallocarray(strdup("kept"), 10, 10);

	CHECK(block >= heap && block < heap + sizeof(heap) && !strcmp(block, "kept"));
	burn(0.02);
	return ok();
}
