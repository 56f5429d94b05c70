// Imitates a program that keeps a reserve for when operator new fails.
// Its new_handler must be called, and then bad_alloc thrown or null returned, in every form.
#include "hazard.h"
#include <new>

static volatile size_t huge = SIZE_MAX / 4;
static int calls;

static void release_reserve()
{
	delete new int(1);
	if (++calls % 2 == 0)
		std::set_new_handler(nullptr);
}

template <class Attempt> static void fails(bool by_throwing, Attempt attempt)
{
	int before = calls;

	std::set_new_handler(release_reserve);
	try {
		CHECK(attempt() == nullptr && !by_throwing);
	} catch (const std::bad_alloc &) {
		CHECK(by_throwing);
	}
	CHECK(calls == before + 2);
}

int main()
{
	const std::align_val_t wide{ 256 };

	for (double end = cpu_seconds() + 0.2; cpu_seconds() < end;) {
		fails(true, [] { return operator new(huge); });
		fails(true, [] { return operator new[](huge); });
		fails(true, [=] { return operator new(huge, wide); });
		fails(false, [] { return operator new(huge, std::nothrow); });
		fails(false, [=] { return operator new[](huge, wide, std::nothrow); });
	}
	return ok();
}
