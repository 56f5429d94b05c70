// Imitates a test suite with a mock clock, which only the suite itself may call.
// flags: -rdynamic
#include "hazard.h"

int clock_gettime(clockid_t clock, struct timespec *now)
{
	FAIL("clock %d was read into %p", clock, (void *)now);
}

int main(void)
{
	for (int i = 0; i < 1000; i++) {
		churn(1 << 20);
		spin(20000);
	}
	return ok();
}
