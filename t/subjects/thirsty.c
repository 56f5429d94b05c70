/* thirsty - makes the library ask for memory in every way that it can: threads, deep and varied stacks, many
 * blocks, frees from another thread, a plugin, mappings and an exec. take() allocates 6000 times. */
#include "t/subjects/subject.h"

#include <dlfcn.h>
#include <sys/mman.h>

static void *volatile held[6000];

static FRAME void take(size_t index)
{
	held[index] = malloc(index % 1000 ? 24 : 2 << 20);
	CHECK(held[index]);
}

static FRAME void branch(size_t index, size_t bits, int depth)
{
	if (!depth) {
		take(index);
	} else if (bits & 1) {
		branch(index, bits >> 1, depth - 1);
		keep(&bits);
	} else {
		branch(index, bits >> 1, depth - 1);
	}
}

static void *taker(void *first)
{
	for (size_t i = (size_t)first; i < (size_t)first + COUNT(held) / 2; i++)
		branch(i, i, i % 1000 ? 12 : 300);
	return NULL;
}

int main(void)
{
	join(start(taker, NULL));
	taker((void *)(COUNT(held) / 2));
	for (size_t i = 0; i < COUNT(held); i++)
		free(held[i]);

	void *plugin = dlopen("libz.so.1", RTLD_NOW);
	void *(*open_file)(const char *, const char *) =
		(void *(*)(const char *, const char *))dlsym(plugin, "gzopen");

	CHECK(open_file && !open_file("/dev/null/none", "r") && dlclose(plugin) == 0);
	for (int i = 0; i < 200; i++)
		CHECK(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	compute(0.01);
	execl("/etc/passwd", "passwd", NULL);
	CHECK(errno == EACCES);
	return ok();
}
