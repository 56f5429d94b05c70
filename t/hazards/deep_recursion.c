// Imitates a recursive-descent pass over degenerate input, working 20,000 frames down.
// A profiler may cut the stack short, but must not overrun a buffer or starve the program.
#include "hazard.h"

enum { DEPTH = 20000 };

__attribute__((noinline)) static long descend(int depth)
{
	volatile int mine = depth; /* read after the call, so the frame is real */
	if (depth == 0) {
		for (int i = 0; i < 500; i++)
			churn(64);
		burn(0.1);
		return 0;
	}
	long below = descend(depth - 1);
	return below + mine;
}

int main(void)
{
	for (int pass = 0; pass < 3; pass++)
		CHECK(descend(DEPTH) == (long)DEPTH * (DEPTH + 1) / 2);
	return ok();
}
