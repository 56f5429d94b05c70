#include "lib/modes/sampling/blocked.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/fault_guard.h"
#include "lib/base/sys.h"
#include "lib/base/text.h"
#include "lib/loader/objects.h"
#include "lib/record/threads.h"

#include <stdlib.h>
#include <string.h>

#ifndef SYS_clone3
#define SYS_clone3 435
#endif

long blocked_read_task_file(const struct thread *thread, const char *name, char *line, size_t size)
{
	char path[64];
	struct text text = TEXT_IN(path);

	text_format(&text, "/proc/self/task/%d/%s", thread->tid, name);
	return sys_read_file(path, line, size);
}

struct blocked_sample {
	struct recorder *recorder;
	const struct thread *thread;
	uintptr_t pc, sp;
	bool is_in_clone;
	struct path *path;
};

/* /proc/self/task/TID/syscall says "running", or begins with the system call's number and ends in sp and
 * pc. */
static bool is_blocked(const struct thread *thread, struct blocked_sample *sample, int *error)
{
	char line[256];
	long length = blocked_read_task_file(thread, "syscall", line, sizeof(line));
	char *pc = length > 0 ? strrchr(line, ' ') : NULL;

	if (length < 0)
		*error = (int)length;
	if (!pc)
		return false;
	*pc = '\0';

	const char *sp = strrchr(line, ' ');

	long call = strtol(line, NULL, 10);

	sample->is_in_clone = call == SYS_clone || call == SYS_clone3;
	sample->pc = strtoull(pc + 1, NULL, 16);
	sample->sp = sp ? strtoull(sp, NULL, 16) : 0;
	return sample->sp;
}

/* glibc's unwind tables for clone() end before the system call, as they would mislead the child. clone() has
 * no frame at that point, so the return address is at sp. The caller is posix_spawn(), or this library as it
 * waits for a short-lived thread. */
static struct path *walk_from_clone(struct walk *walk, uintptr_t sp)
{
	uintptr_t caller = *(const uintptr_t *)sp, callee;

	if (!ARCH_CALL_PUSHES || !objects_cover(caller) || !arch_follows_call(caller, &callee))
		return NULL;

	return walk_from_blocked(walk, caller - 1, sp + sizeof(caller));
}

static void walk_blocked(void *argument)
{
	struct blocked_sample *sample = argument;
	struct walk *walk = &sample->recorder->walk;
	struct path *path = sample->is_in_clone ? walk_from_clone(walk, sample->sp) : NULL;
	uint32_t hook = path ? walk_library_frame(walk, true) : 0;

	path = path ?: walk_from_blocked(walk, sample->pc, sample->sp);
	sample->path = join_blocked(sample->recorder, path, hook, sample->thread);
}

uint32_t blocked_record(struct sampling_recorder *tree, const struct thread *thread, uint64_t cpu_ns,
			int *error)
{
	struct blocked_sample sample = { .recorder = &tree->recorder, .thread = thread };

	if (!is_blocked(thread, &sample, error))
		return 0;
	tree->recorder.thread->stack = thread->stack;
	sampling_walk(tree, thread->labels, STATE_WAITING);
	if (!fault_guard_run(walk_blocked, &sample) ||
	    sampling_clock_ns(thread->tid, SAMPLING_EXACT) != cpu_ns)
		return 0;
	return sampling_record(tree, sample.path);
}
