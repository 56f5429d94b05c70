// Imitates a threaded parser that reports most of its input by throwing.
// Samples and allocations land inside the unwinder; every destructor and handler must still run.
#include "hazard.h"
#include <stdexcept>
#include <string>

enum { DEPTH = 8 };

struct Frame {
	int &destroyed;
	std::string text;
	explicit Frame(int &count) : destroyed(count), text(100, 'x')
	{
	}
	~Frame()
	{
		churn(48);
		destroyed++;
	}
};

__attribute__((noinline)) static void descend(int depth, int &destroyed)
{
	Frame frame(destroyed);
	if (depth == 1)
		throw std::runtime_error("bad input");
	if (depth > 1)
		descend(depth - 1, destroyed);
}

static void *parser(void *arg)
{
	double end = cpu_seconds() + 0.15;
	while (cpu_seconds() < end) {
		int destroyed = 0;
		try {
			descend(DEPTH, destroyed);
			FAIL("nothing was thrown");
		} catch (const std::runtime_error &e) {
			CHECK(strcmp(e.what(), "bad input") == 0);
		}
		CHECK(destroyed == DEPTH);
	}
	return arg;
}

int main()
{
	pthread_t threads[4];
	for (pthread_t &thread : threads)
		thread = start(parser, nullptr);
	for (pthread_t thread : threads)
		join(thread);
	return ok();
}
