// calls-throw.cc - exceptions that pass through counted functions.
#include <cstdio>
#include <locale>
#include <string>
#include <vector>

static volatile int sink;

namespace physics
{

struct Guard {
	__attribute__((noinline)) ~Guard()
	{
		sink = sink + 1;
	}
};

__attribute__((noinline)) void fail(int depth)
{
	Guard guard;

	if (depth)
		fail(depth - 1);
	else
		std::locale("no such locale"); // NOLINT(bugprone-unused-raii)
}

inline __attribute__((always_inline)) void attempt()
{
	fail(2);
}

__attribute__((noinline)) void recover()
{
	sink = sink + 1;
}

} // namespace physics

int main()
{
	for (int i = 0; i < 100; i++) {
		try {
			physics::attempt();
		} catch (const std::exception &) {
			physics::recover();
		}
	}
	std::printf("%d\n", sink);
}
