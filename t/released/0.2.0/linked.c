/* A program that was linked to libipp-stub.so of release 0.2.0, and declares its functions itself. */
#include <stddef.h>

void ipp_pool_alloc(void *, size_t), ipp_pool_free(void *);

int main(void)
{
	static char pool[200];

	ipp_pool_alloc(pool, 30);
	ipp_pool_alloc(pool + 100, 70);
	ipp_pool_free(pool);
	return 0;
}
