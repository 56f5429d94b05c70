// A program written against release 0.2.0. It hands out pieces of a pool, and writes and reads a file.
#include "ipp.h"

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fcntl.h>
#include <string>
#include <unistd.h>

#define KEPT extern "C" __attribute__((noipa))

static char *pool;

KEPT void hand_out()
{
	for (int i = 0; i < 3; i++)
		ipp_pool_alloc(pool + 100 * i, 100);
	ipp_pool_free(pool);
}

// The same members of the table, called directly.
KEPT void table()
{
	const ipp_interface *ipp = ipp_find_interface();

	std::printf("version %d\n", ipp->version >= 2);
	ipp->pool_alloc(pool + 400, 40);
	ipp->pool_alloc(pool + 500, 50);
	ipp->pool_free(pool + 400);
}

KEPT bool save()
{
	char text[70] = "";
	int fd = open("saved", O_RDWR | O_CREAT, 0600);

	return write(fd, text, 70) == 70 && fsync(fd) == 0 && pread(fd, text, 30, 0) == 30 && close(fd) == 0;
}

int main(int argc, char **argv)
{
	const std::string scene = argc > 1 ? argv[1] : "";

	pool = static_cast<char *>(std::malloc(1000));
	hand_out();
	if (scene == "table") {
		table();
	} else if (scene == "save") {
		return !save();
	} else if (scene == "await") { // computes until there is a checkpoint, or for well over so many seconds
		while (access("out.part.gz", F_OK) && std::clock() < 1.5 * std::atof(argv[2]) * CLOCKS_PER_SEC)
			for (volatile int i = 0; i < 1000000; i = i + 1) {
			}
		std::printf("checkpoint %d after %f\n", !access("out.part.gz", F_OK), 1.0 * std::clock() / CLOCKS_PER_SEC);
	}
}
