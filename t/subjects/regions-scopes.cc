// Regions in C++: exceptions, and the names of members and templates. It is valid C++98.
#include "lib/ipp-profile.h"

#include <cstdio>
#include <utility>

#define step not_this_name

namespace fem
{
template <class T> struct Grid {
	Grid()
	{
		IPP_FUNC()
	}
	~Grid()
	{
		IPP_FUNC();
	}
	const char *solve(int level) const
	{
		PROFILE_FUNC_GROUP("amg");
		PROFILE_BEGIN(step);
		if (level % 2)
			throw level;
		PROFILE_END();
		PROFILE_BEGIN_GROUP(after, "io")
		return "";
	}
};

struct Mesh {
	void solve()
	{
		PROFILE_FUNC()
	}
	bool operator<(const Mesh &) const
	{
		IPP_FUNC()
		return false;
	}
};

template <class T> std::pair<T, T> twice(T value)
{
	IPP_FUNC()
	return std::make_pair(value, value);
}
} // namespace fem

static struct Early {
	Early()
	{
		IPP_BEGIN(early)
	}
	~Early()
	{
		IPP_BEGIN(late)
	}
} early;

int main()
{
	struct ipp_region region;
	fem::Mesh mesh;

	for (int level = 0; level < 10; level++) {
		try {
			fem::Grid<int> grid;

			grid.solve(level);
		} catch (int) {
			IPP_BEGIN(caught)
		}
	}
	mesh.solve();
	fem::twice(mesh < fem::Mesh());
	ipp_region_find("solve", &region);
	std::printf("%d\n", static_cast<int>(region.hits));
}
