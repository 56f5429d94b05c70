/* memory_limit.c - the limits of the control groups, of the machine, of setrlimit() and of Slurm. */
#include "lib/modes/pulse/memory_limit.h"

#include "lib/base/sys.h"
#include "lib/base/text.h"
#include "lib/options/values.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define NO_LIMIT (UINT64_C(1) << 60) /* version 1 of the control groups shows a number near 2^63 */

/* Where the two versions keep a group's limit, and the fields of memory.stat that the kernel cannot reclaim
 * without swap space. `controller` is what /proc/self/cgroup has between its two colons. */
static const struct hierarchy {
	const char *controller, *root, *limit_file, *fields[2];
} hierarchies[] = {
	{ "", "/sys/fs/cgroup", "memory.max", { "anon ", "shmem " } },
	{ "memory", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", { "total_rss ", "total_shmem " } },
};

static struct {
	uint64_t bytes, tasks; /* for this node */
} slurm;

/* Returns the number at the start of the variable, as in SLURM_STEP_TASKS_PER_NODE=4(x2), or 0. */
static uint64_t number_in(const char *variable)
{
	const char *text = getenv(variable) ?: "";
	uint64_t number = 0;

	return values_take_digits(&text, 10, &number) > 0 && number <= INT32_MAX ? number : 0;
}

void memory_limit_start(void)
{
	slurm.bytes = (number_in("SLURM_MEM_PER_NODE")
			       ?: number_in("SLURM_MEM_PER_CPU") * number_in("SLURM_CPUS_ON_NODE"))
		      << 20;
	if (slurm.bytes)
		slurm.tasks = number_in("OMPI_COMM_WORLD_LOCAL_SIZE") ?: number_in("MPI_LOCALNRANKS") ?: number_in("SLURM_STEP_TASKS_PER_NODE") ?: 1;
}

static uint64_t room(struct memory_limit limit)
{
	return !limit.bytes ? UINT64_MAX : limit.bytes > limit.used ? limit.bytes - limit.used : 0;
}

static void consider(struct memory_limit *nearest, uint64_t bytes, uint64_t used)
{
	struct memory_limit limit = { bytes, used };

	if (bytes < NO_LIMIT && room(limit) < room(*nearest))
		*nearest = limit;
}

static const char *read_in_group(struct text *folder, const char *name)
{
	const size_t length = folder->length;

	text_format(folder, "/%s", name);

	const char *text = memory_files_read(folder->data);

	folder->data[folder->length = length] = '\0';
	return text;
}

/* A limit may be on any ancestor. In a container the group's own folder may be the root of the mount. */
static void consider_groups(struct memory_limit *nearest, const struct hierarchy *hierarchy)
{
	static char path[PATH_MAX];
	struct text folder = TEXT_IN(path);

	text_format(&folder, ":%s:/", hierarchy->controller);

	const char *group = strstr(memory_files_read("/proc/self/cgroup"), path);

	if (!group)
		return;
	group += folder.length - 1;
	folder = TEXT_IN(path);
	text_format(&folder, "%s%.*s", hierarchy->root, group[1] == '\n' ? 0 : (int)strcspn(group, "\n"),
		    group);
	while (!folder.cut && folder.length >= strlen(hierarchy->root)) {
		uint64_t bytes = memory_files_field(read_in_group(&folder, hierarchy->limit_file), "");
		const char *usage = bytes && bytes < NO_LIMIT ? read_in_group(&folder, "memory.stat") : "";

		consider(nearest, bytes,
			 memory_files_field(usage, hierarchy->fields[0]) +
				 memory_files_field(usage, hierarchy->fields[1]));
		path[folder.length = (size_t)(text_base_name(path) - 1 - path)] = '\0';
	}
}

static void consider_rlimit(struct memory_limit *nearest, int resource, uint64_t used)
{
	struct rlimit limit = { 0 };

	SYS(prlimit64, 0, resource, NULL, &limit);
	consider(nearest, limit.rlim_cur, used);
}

struct memory_limit memory_limit_nearest(const struct memory_sizes *own)
{
	struct memory_limit nearest = { 0 };
	const char *machine = memory_files_read("/proc/meminfo");
	uint64_t total = memory_files_field(machine, "MemTotal:") << 10,
		 available = memory_files_field(machine, "MemAvailable:") << 10;

	consider(&nearest, available ? total : 0, total - available);
	for (size_t i = 0; i < COUNT(hierarchies); i++)
		consider_groups(&nearest, &hierarchies[i]);
	consider_rlimit(&nearest, RLIMIT_AS, own->addresses);
	consider_rlimit(&nearest, RLIMIT_DATA, own->data);
	consider_rlimit(&nearest, RLIMIT_RSS, own->resident); /* Linux ignores it, but batch systems set it */
	consider(&nearest, slurm.bytes, own->resident * slurm.tasks);
	return nearest;
}
