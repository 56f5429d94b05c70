/* allocator-entries FAMILY - calls an allocator's own entries. keeps() leaves 1000 bytes in 4 blocks, and
 * frees() gives back all of its 4 blocks and 400 bytes, each by another way than it came. */
#include "t/subjects/subject.h"

#define WEAK __attribute__((weak))

WEAK void *mallocx(size_t, int), *rallocx(void *, size_t, int), dallocx(void *, int),
	sdallocx(void *, size_t, int);
WEAK size_t xallocx(void *, size_t, size_t, int);
WEAK void *tc_malloc(size_t), *tc_calloc(size_t, size_t), *tc_realloc(void *, size_t), *tc_new(size_t);
WEAK void tc_free(void *), tc_free_sized(void *, size_t), tc_delete(void *);
WEAK int tc_posix_memalign(void **, size_t, size_t);
WEAK void *mi_zalloc(size_t), *mi_reallocn(void *, size_t, size_t), *mi_strdup(const char *), mi_free(void *);
WEAK void *scalable_malloc(size_t), *scalable_aligned_malloc(size_t, size_t),
	*scalable_realloc(void *, size_t);
WEAK void scalable_free(void *), scalable_aligned_free(void *);

static char text[100];

static bool is(const char *family)
{
	return !strcmp(scene_argument, family);
}

static FRAME void keeps(void)
{
	void *block = NULL;

	if (is("jemalloc")) {
		keep(mallocx(100, 0)), keep(mallocx(200, 6)), keep(rallocx(malloc(1), 300, 0)),
			keep(realloc(mallocx(1, 0), 400));
	} else if (is("tcmalloc")) {
		keep(tc_new(100)), keep(tc_calloc(2, 100)), keep(tc_realloc(malloc(1), 300));
		CHECK(tc_posix_memalign(&block, 64, 400) == 0 && tc_posix_memalign(&block, 3, 9) == EINVAL);
	} else if (is("mimalloc")) {
		keep(strdup(text)), keep(strndup(text, 49)), keep(mi_zalloc(250)),
			keep(mi_reallocn(malloc(1), 6, 100));
		CHECK(!mi_strdup(NULL));
	} else {
		keep(scalable_malloc(100)), keep(scalable_aligned_malloc(200, 64)),
			keep(scalable_realloc(malloc(1), 300));
		keep(malloc(400));
	}
}

static FRAME void frees(void)
{
	if (is("jemalloc"))
		dallocx(malloc(100), 0), sdallocx(malloc(100), 100, 0), free(mallocx(100, 0)),
			dallocx(mallocx(100, 0), 0);
	else if (is("tcmalloc"))
		tc_free(malloc(100)), tc_free_sized(malloc(100), 100), free(tc_malloc(100)),
			tc_delete(tc_new(100));
	else if (is("mimalloc"))
		mi_free(malloc(100)), free(strdup(text)), free(mi_strdup(text)), mi_free(mi_zalloc(100));
	else
		scalable_free(malloc(100)), free(scalable_malloc(100)), scalable_free(scalable_malloc(100)),
			scalable_aligned_free(scalable_aligned_malloc(100, 64));
}

int main(int argc, char **argv)
{
	scene_argument = argv[argc - 1];
	memset(text, 'x', sizeof(text) - 1);
	keeps();
	frees();
#ifdef IN_PLACE
	CHECK(xallocx(malloc(100), 100, 0, 0) >= 100);
#endif
	return 0;
}
