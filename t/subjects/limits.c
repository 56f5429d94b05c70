/* limits SCENE - programs that need all of their limits, or have to be alone in their process. */
#include "t/subjects/subject.h"

#include <dirent.h>
#include <grp.h>
#include <sched.h>
#include <sys/syscall.h>

enum { NOBODY = 65534 };

/* As Fortran's threadprivate arrays are. */
#ifdef PRIVATE_MEGABYTES
static __thread char private_array[PRIVATE_MEGABYTES << 20];
#else
static __thread char private_array[1];
#endif

/* The first number after `key` in a status file. */
static long status_field(const char *path, const char *key)
{
	char line[256];
	long value = -1;
	FILE *status = fopen(path, "re");

	CHECK(status);
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, key, strlen(key)))
			value = strtol(line + strlen(key), NULL, 10);
	CHECK(fclose(status) == 0);
	return value;
}

/* Prints the kilobytes that are mapped and resident, and the number of threads. */
static void sizes(void)
{
	keep(private_array);
	burn(0.05);
	printf("%ld %ld %ld\n", status_field("/proc/self/status", "VmSize:"),
	       status_field("/proc/self/status", "VmRSS:"), status_field("/proc/self/status", "Threads:"));
}

static FRAME void afterwards(void)
{
	usleep(200000);
}

static void new_user_namespace(void)
{
	CHECK((scene_number() ? syscall(SYS_unshare, CLONE_NEWUSER) : unshare(CLONE_NEWUSER)) == 0);
	afterwards();
}

/* Prints the number of threads, none of which may still be root's. */
static void drops_privileges(void)
{
	char path[300];
	int threads = 0;

	CHECK(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);

	DIR *tasks = opendir("/proc/self/task");

	CHECK(tasks);
	for (const struct dirent *task; (task = readdir(tasks));) {
		if (*task->d_name == '.')
			continue;
		snprintf(path, sizeof(path), "/proc/self/task/%s/status", task->d_name);
		CHECK(status_field(path, "Uid:") == NOBODY && status_field(path, "Gid:") == NOBODY);
		threads++;
	}
	CHECK(closedir(tasks) == 0);
	printf("%d\n", threads);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "sizes", sizes },
		{ "new-user-namespace", new_user_namespace },
		{ "drops-privileges", drops_privileges },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
