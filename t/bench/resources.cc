// resources mappings|descriptors|throws EVENTS LIVE - prints the CPU nanoseconds that one event takes, 13
// frames below main, while LIVE mappings or descriptors are held.
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fcntl.h>
#include <string>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { PAGE = 4096, DEPTH = 12 };

static void *map_page(int protection)
{
	void *page = mmap(nullptr, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		std::abort();
	return page;
}

static int open_null()
{
	const int fd = open("/dev/null", O_RDONLY);

	if (fd < 0)
		std::abort();
	return fd;
}

static void maps()
{
	munmap(map_page(PROT_READ), PAGE);
}

static void opens()
{
	close(open_null());
}

static void throws()
{
	try {
		throw 1;
	} catch (int) {
	}
}

static __attribute__((noinline)) void repeat(void (*event)(), long count, int depth)
{
	if (depth)
		repeat(event, count, depth - 1);
	else
		while (count--)
			event();
	__asm__ volatile(""); // no tail call
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;

	const std::string kind = argv[1];
	const long count = std::strtol(argv[2], nullptr, 10);
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	for (long live = std::strtol(argv[3], nullptr, 10); live > 0; live--) {
		if (kind == "mappings")
			map_page(live % 2 ? PROT_READ : PROT_NONE);
		else
			open_null();
	}

	const std::clock_t began = std::clock();

	repeat(kind == "mappings" ? maps : kind == "descriptors" ? opens : throws, count, DEPTH);
	std::printf("%.1f\n", 1e9 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC /
				      static_cast<double>(count));
}
