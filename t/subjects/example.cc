// example.cc - the ./app of the manual's examples.
#include <vector>

struct Solver {
	std::vector<double> field;

	__attribute__((noinline)) void step()
	{
		field.resize(field.size() + 100000, 1);
		for (double &value : field)
			value = value / 3 + 1;
	}
};

int main()
{
	Solver solver;

	for (int i = 0; i < 30; i++)
		solver.step();
	return solver.field.back() > 1 ? 0 : 1;
}
