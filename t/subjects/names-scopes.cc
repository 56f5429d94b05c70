// Inlined functions to which gcc gives no linkage name. Each allocates a size of its own.
#include <cstdlib>

#define INLINED inline __attribute__((always_inline))

static void *volatile kept;

namespace
{
struct Muon {
	static INLINED void fit()
	{
		kept = malloc(1000);
	}
};

struct Jet {
	static INLINED void fit()
	{
		kept = malloc(20);
	}
};
} // namespace

static INLINED void helper(size_t size)
{
	kept = malloc(size);
}

static void (*volatile out_of_line)(size_t) = helper;

__attribute__((noinline)) void tracks()
{
	[] { kept = malloc(300); }();
	Muon::fit();
}

__attribute__((noinline)) void calorimeter()
{
	[] { kept = malloc(4); }();
	Jet::fit();
}

int main()
{
	tracks();
	calorimeter();
	helper(50000);
	out_of_line(600000);
}
