/* Jumps that pass a mark, which gcc accepts in C and clang does not. */
#include "lib/ipp.h"

static volatile int sink;

static __attribute__((noinline)) void litter(void)
{
	volatile char bytes[256];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = 7;
}

static __attribute__((noinline)) void skip(int step)
{
#ifndef __clang__
	if (step < 2)
		goto out;
#endif
	IPP_BEGIN(work);
	sink = step;
out:
	litter();
}

static __attribute__((noinline)) void choose(int step)
{
	switch (step % 2) {
	case 1:;
		IPP_BEGIN(odd);
		litter();
		break;
#ifndef __clang__
	default:
		litter();
#endif
	}
}

int main(void)
{
	IPP_FUNC();
	for (int step = 0; step < 4; step++) {
		litter();
		skip(step);
		litter();
		choose(step);
		IPP_BEGIN(after);
	}
	return 0;
}
