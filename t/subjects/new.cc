// new - takes 100 bytes 12 times in takes_and_frees(), through each operator new and each operator delete,
// and 8 blocks of 100 bytes in takes_and_keeps().
#include "t/subjects/subject.h"

#include <new>

using std::nothrow;

static const std::align_val_t wide{ 16384 };

extern "C" FRAME void takes_and_frees()
{
	operator delete(operator new(100));
	operator delete(operator new(100), 100);
	operator delete(operator new(100, nothrow), nothrow);
	operator delete(operator new(100, wide), wide);
	operator delete(operator new(100, wide), 100, wide);
	operator delete(operator new(100, wide, nothrow), wide, nothrow);
	operator delete[](operator new[](100));
	operator delete[](operator new[](100), 100);
	operator delete[](operator new[](100, nothrow), nothrow);
	operator delete[](operator new[](100, wide), wide);
	operator delete[](operator new[](100, wide), 100, wide);
	operator delete[](operator new[](100, wide, nothrow), wide, nothrow);
}

extern "C" FRAME void takes_and_keeps()
{
	static void *volatile held[] = {
		operator new(100),         operator new(100, nothrow),
					   operator new(100, wide),   operator new(100, wide, nothrow),
								      operator new[](100),       operator new[](100, nothrow),
												 operator new[](100, wide), operator new[](100, wide, nothrow),
	};
	keep(held[0]);
}

extern "C" FRAME void takes_after_failing()
{
	try {
		keep(operator new(SIZE_MAX / 4));
	} catch (const std::bad_alloc &) {
		churn(77);
	}
}

int main()
{
	takes_and_frees();
	takes_and_keeps();
	takes_after_failing();
	return ok();
}
