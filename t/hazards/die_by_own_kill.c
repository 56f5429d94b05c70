// Imitates a worker that ends the whole process by sending it SIGTERM.
// The process is dead before kill() returns, whichever thread the signal goes to.
// status: 143
#include "hazard.h"

static void *worker(void *arg)
{
	burn(0.05);
	ok();
	kill(getpid(), SIGTERM);
	_exit(arg == NULL);
}

int main(void)
{
	join(start(worker, NULL));
}
