/* The second thread of a team allocates 500 bytes. */
#include <omp.h>
#include <stdlib.h>

static void *volatile kept;

int main(void)
{
#pragma omp parallel num_threads(2)
	if (omp_get_thread_num() == 1)
		kept = malloc(500);
	return 0;
}
