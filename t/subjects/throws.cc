// throws.cc - throws known numbers of known types. As a plugin, it is entered at throw_all().
#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#define APART static __attribute__((noinline))

namespace
{
struct local_error {
};
} // namespace

template <typename T> struct holding {
};

APART void by_hand(int i)
{
	if (i % 4)
		throw std::runtime_error("by hand");
	throw i;
}

APART int by_library(const std::vector<int> &numbers)
{
	return numbers.at(numbers.size() + 1) + 1;
}

APART void again()
{
	try {
		throw local_error();
	} catch (...) {
		throw;
	}
}

APART void from_pointer(const std::exception_ptr &kept)
{
	std::rethrow_exception(kept);
}

template <typename Work> static int caught(int times, Work work)
{
	int count = 0;

	for (int i = 0; i < times; i++) {
		try {
			work(i);
		} catch (...) {
			count++;
		}
	}
	return count;
}

extern "C" int throw_all()
{
	std::exception_ptr kept = std::make_exception_ptr(holding<std::map<int, local_error *>>());
	int in_thread = 0;
	std::thread thread([&] { in_thread = caught(400, by_hand); });
	int count = caught(400, by_hand) + caught(30, [](int) { std::printf("%d", by_library({})); }) +
		    caught(5, [](int) { again(); }) + caught(7, [&](int) { from_pointer(kept); });

	thread.join();
	return count + in_thread;
}

int main(int argc, char **) // NOLINT(bugprone-exception-escape)
{
	std::printf("%d\n", throw_all());
	if (argc > 1)
		by_hand(1);
}
