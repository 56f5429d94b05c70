// A program written against release 0.1.0. Without an argument it does a little of everything that ipp records.
#include "ipp-profile.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <fcntl.h>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT extern "C" __attribute__((noipa))

static void *volatile kept;

static inline __attribute__((always_inline)) void inlined()
{
	kept = std::malloc(1000);
}

KEPT void work()
{
	IPP_FUNC_GROUP("solver");
	kept = std::malloc(100);
	std::free(kept);
	inlined();
	kept = mmap(nullptr, 65536, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	IPP_BEGIN_GROUP(step, "io");
	getppid();
	IPP_END();
}

KEPT void fail()
{
	throw open("/dev/null", O_RDONLY);
}

// Takes 50 ms of CPU time, and then sleeps for 100 ms.
KEPT void busy()
{
	for (std::clock_t end = std::clock() + CLOCKS_PER_SEC / 20; std::clock() < end;)
		for (volatile int i = 0; i < 2000000; i = i + 1) {
		}
	usleep(100000);
}

static void mark(const char *name)
{
	ipp_region_begin(name, "named");
	ipp_region_end();
}

static void macros()
{
	IPP_FUNC();
	IPP_BEGIN(a);
	IPP_END();
	PROFILE_FUNC();
	PROFILE_BEGIN(b);
	PROFILE_END();
	PROFILE_BEGIN_GROUP(c, "shiny");
	PROFILE_FUNC_GROUP("inner");
}

static void steer()
{
	mark("forgotten");
	ipp_reset();
	ipp_stop();
	mark("paused");
	ipp_start();
	mark("first");
	std::printf("dumps %d", ipp_dump("early.gz"));
	std::printf(" %d", ipp_dump(nullptr));
	std::printf(" %d\n", ipp_dump("missing/early.gz"));
	mark("second");
}

static void ask()
{
	ipp_region region;
	char text[4096];

	{
		IPP_BEGIN(outer);
		for (int i = 0; i < 3; i++) {
			IPP_BEGIN_GROUP(inner, "io");
			usleep(10000);
		}
	}
	std::printf("present %d version %d\n", ipp_is_present(), ipp_find_interface() && ipp_find_interface()->version >= 1);
	int found = ipp_region_find("outer", &region);
	std::printf("found %d hits %d times %d\n", found, static_cast<int>(region.hits),
		    region.total > 0.029 && region.total < 29 && region.self < region.total / 2);
	for (ipp_report_kind kind : { IPP_REPORT_TREE, IPP_REPORT_SELF, IPP_REPORT_TOTAL, IPP_REPORT_HITS, IPP_REPORT_GROUPS }) {
		size_t length = ipp_region_report(kind, nullptr, 0, text, sizeof(text));
		const char *outer = std::strstr(text, " outer"), *inner = std::strstr(text, " inner");

		std::printf("report %d %s%s\n", kind, length == std::strlen(text) ? "" : "cut ",
			    std::strstr(text, " io") ? "io" : !outer || !inner ? "empty" : outer < inner ? "outer" : "inner");
	}
}

// The members of the table that no macro or function of ipp.h calls.
static void table()
{
	const ipp_interface *ipp = ipp_find_interface();
	uint32_t task = ipp->define("task", nullptr, "task.lua", 7);

	ipp->leave(ipp->begin_defined(task, 1));
	ipp->leave(ipp->begin_defined(task, 0));
}

int main(int argc, char **argv)
{
	const std::string scene = argc > 1 ? argv[1] : "";

	for (int i = 0; i < 3; i++)
		work();
	if (scene == "throw") {
		try {
			fail();
		} catch (int) {
		}
	} else if (scene == "busy") {
		busy();
	} else if (scene == "fork") {
		if (fork())
			wait(nullptr);
		else
			work();
	} else if (scene == "flood") {
		for (int i = 0; i < 50000; i++)
			mark("flood");
	} else if (scene == "grow") {
		kept = std::malloc(3 << 20);
	} else if (scene == "await") { // until the first snapshot, which it may ask for by the file "flag" or a signal
		if (argc > 2)
			kill(getpid(), SIGUSR2);
		close(creat("flag", 0600));
		for (int i = 0; i < 3000 && access("out.s0001.gz", F_OK); i++)
			usleep(10000);
	} else if (scene == "igprof") {
		reinterpret_cast<void (*)(const char *)>(dlsym(RTLD_DEFAULT, "igprof_dump_now"))("now");
	} else if (scene == "macros") {
		macros();
	} else if (scene == "steer") {
		steer();
	} else if (scene == "ask") {
		ask();
	} else if (scene == "table") {
		table();
	}
}
