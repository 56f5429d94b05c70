// A program with a known profile: 3 fits, each taking 100 blocks of 1000 bytes and 100 ms of processor time.
#include <ctime>

namespace reco
{
char *volatile block;
volatile unsigned sum;

__attribute__((noipa)) void gather()
{
	for (int i = 0; i < 100; i++) {
		block = new char[1000];
		delete[] block;
	}
}

__attribute__((noipa)) void minimise(std::clock_t ticks)
{
	for (const std::clock_t end = std::clock() + ticks; std::clock() < end;)
		for (unsigned i = 0; i < 1000000; i++)
			sum = sum + i;
}

template <typename Real> __attribute__((noipa)) void fit()
{
	gather();
	minimise(CLOCKS_PER_SEC / 10);
}
} // namespace reco

int main()
{
	for (int i = 0; i < 3; i++)
		reco::fit<double>();
}
