// Imitates a job that confines itself: no more descriptors, address space, file size or queued signals.
// It must run on within those limits, and a profile is still wanted.
#include "hazard.h"
#include <sys/resource.h>

static void *volatile kept[2000];

static void lower(int resource, rlim_t soft, int hard_too)
{
	struct rlimit limit;

	CHECK(getrlimit(resource, &limit) == 0);
	limit.rlim_cur = soft;
	limit.rlim_max = hard_too ? soft : limit.rlim_max;
	CHECK(setrlimit(resource, &limit) == 0);
}

__attribute__((noinline)) static void descend(int depth)
{
	kept[depth] = malloc(8);
	if (depth)
		descend(depth - 1);
	free(kept[depth]);
}

static void *worker(void *arg)
{
	burn(0.05);
	return arg;
}

int main(void)
{
	churn(100000);
	lower(RLIMIT_SIGPENDING, 0, 1);
	join(start(worker, NULL));
	lower(RLIMIT_NOFILE, 3, 1);
	lower(RLIMIT_FSIZE, 16, 0);
	lower(RLIMIT_AS, 1, 1);
	descend(COUNT(kept) - 1);
	burn(0.1);
	return write(1, "ok\n", 3) != 3;
}
