// Imitates a shell or a logger that puts files on descriptors of its choosing while another thread allocates.
// The lowest free number must always be its own to take, and to keep.
#include "hazard.h"
#include <fcntl.h>

static void *allocator(void *arg)
{
	for (;;)
		churn(600000);
	return arg;
}

int main(void)
{
	closefrom(3);
	start(allocator, NULL);
	burn(0.02);
	for (double end = cpu_seconds() + 0.4; cpu_seconds() < end;) {
		CHECK(open("/dev/null", O_WRONLY) == 3);
		CHECK(write(3, "x", 1) == 1 && close(3) == 0);
		spin(500);
	}
	return ok();
}
