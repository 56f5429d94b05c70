// subject.cc - the program of which the files in each version's folder were made; see make.sh.
#include <cstdlib>
#include <fcntl.h>
#include <ipp.h>
#include <unistd.h>

static void *volatile kept;

extern "C" __attribute__((noinline)) void work(int rank)
{
	IPP_FUNC_GROUP("solver");
	kept = std::malloc(1000 * (static_cast<size_t>(rank) + 1));
	for (volatile int i = 0; i < 10000000; i = i + 1) {
	}
	try {
		throw open("/dev/null", O_RDONLY);
	} catch (int) {
		usleep(10000);
	}
}

int main()
{
	IPP_FUNC();
	const char *rank = std::getenv("PMI_RANK");

	for (int i = 0; i < 3; i++)
		work(rank ? static_cast<int>(std::strtol(rank, nullptr, 10)) : 0);
}
