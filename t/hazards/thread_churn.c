// Imitates a thread-per-request server: 20,000 short threads, a few alive at a time.
// Per-thread state must be cheap and be given back: peak RSS may grow by less than 200 MB.
#include "hazard.h"

enum { THREADS = 20000, BATCH = 8, LIMIT_KB = 200 << 10 };

static long peak_rss_kb(void)
{
	char line[256];
	long kb = -1;
	FILE *status = fopen("/proc/self/status", "r");
	CHECK(status);
	while (kb < 0 && fgets(line, sizeof(line), status))
		sscanf(line, "VmHWM: %ld", &kb);
	CHECK(fclose(status) == 0 && kb >= 0);
	return kb;
}

static void *request(void *arg)
{
	churn(256);
	spin(5000);
	return arg;
}

int main(void)
{
	long before = peak_rss_kb();
	for (int served = 0; served < THREADS; served += BATCH) {
		pthread_t threads[BATCH];
		for (int i = 0; i < BATCH; i++)
			threads[i] = start(request, &threads[i]);
		for (int i = 0; i < BATCH; i++)
			CHECK(join(threads[i]) == &threads[i]);
		if (served % 1000 == 0 && peak_rss_kb() - before >= LIMIT_KB)
			break; /* already lost: do not eat the machine's memory */
	}
	long growth = peak_rss_kb() - before;
	if (growth >= LIMIT_KB)
		FAIL("peak RSS grew by %ld MB", growth >> 10);
	return ok();
}
