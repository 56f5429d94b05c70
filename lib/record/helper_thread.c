#include "lib/record/helper_thread.h"

#include "lib/modes/heap/heap.h"
#include "lib/process/next.h"

#include <errno.h>
#include <pthread.h>

bool servant_start(pthread_t *thread, void *(*routine)(void *))
{
	int saved_errno = errno;
	uint64_t mask = sys_block_signals();

	heap_overlook(true);

	bool has_started = NEXT(pthread_create)(thread, NULL, routine, NULL) == 0;

	heap_overlook(false);
	sys_restore_signals(mask);
	errno = saved_errno;
	return has_started;
}
