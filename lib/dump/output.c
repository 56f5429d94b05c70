/* output.c - opens the destination. A file is written under a temporary name and then renamed. */
#include "lib/dump/output.h"

#include "lib/base/sys.h"
#include "lib/dump/stall.h"
#include "lib/process/process.h"
#include "lib/signals/signals.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READER_WAIT_MS = 10000, MAX_VARIABLES = 16384 };

static output_contents *contents;

/* A parallel file system may learn of a rename before it has the data, and would be left with a damaged file
 * if the node went down. A local one goes down with the node, and waiting for its disk would only delay the
 * host. */
static bool is_local(int fd)
{
	static const uint32_t kinds[] = { EXT4_SUPER_MAGIC, 0x58465342 /* XFS */,  BTRFS_SUPER_MAGIC,
					  TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
					  0x2fc12fc1 /* ZFS */ };
	struct statfs system = { 0 };

	SYS(fstatfs, fd, &system);
	for (size_t i = 0; i < COUNT(kinds); i++)
		if ((uint32_t)system.f_type == kinds[i])
			return true;
	return false;
}

static int write_and_close(int fd, const struct destination *destination)
{
	int rc = contents(fd, destination->compress);

	if (rc == 0 && destination->is_checkpoint && !is_local(fd) &&
	    (rc = (int)SYS(fdatasync, fd)) == -EINVAL)
		rc = 0;

	int closed = (int)SYS(close, fd);

	return rc < 0 ? rc : closed;
}

/* A named pipe without a reader must not hold up the host's end for ever. */
static int write_stream(const struct destination *destination)
{
	int fd;

	for (int waited = 0; (fd = sys_open(destination->path, O_WRONLY | O_APPEND | O_NONBLOCK)) == -ENXIO &&
			     waited < READER_WAIT_MS && !stall_is_too_long((uint64_t)waited * NS_PER_MS);
	     waited += 10)
		sys_sleep_ns(10 * NS_PER_MS);
	return fd < 0 ? fd : write_and_close(fd, destination);
}

static int write_file(const struct destination *destination)
{
	static char path[PATH_MAX], temporary[PATH_MAX];
	struct text text = TEXT_IN(path);
	struct stat earlier;

	text_add(&text, destination->path);

	int rc = output_target_follow_links(path);

	if (rc < 0)
		return rc;

	bool exists = sys_stat(path, &earlier) == 0;
	int fd = output_target_temporary(&process.options.run, path, temporary);

	/* The folder is not writable, but the file itself may be, so write it in place. */
	if (exists && !destination->is_checkpoint && (fd == -EACCES || fd == -EROFS)) {
		fd = sys_open(path, O_WRONLY | O_TRUNC);
		return fd < 0 ? fd : write_and_close(fd, destination);
	}
	if (fd < 0)
		return fd;
	if (exists)
		SYS(fchmod, fd, earlier.st_mode & 0777);
	rc = write_and_close(fd, destination);
	if (rc == 0 && dump_names_is_of_rival(destination))
		rc = OUTPUT_HAS_RIVAL;
	if (rc == 0)
		rc = (int)SYS(renameat, AT_FDCWD, temporary, AT_FDCWD, path);
	if (rc < 0)
		sys_unlink(temporary);
	return rc;
}

/* Minus the exit status that wait4() has given. */
static int result_of(int status)
{
	return WIFEXITED(status) ? -WEXITSTATUS(status) : -EIO;
}

/* Runs `work` in a child process that shares the memory but has its own descriptors, limits and children. It
 * sends no SIGCHLD, so the host never learns of it. Returns minus its exit status. The child also shares the
 * caller's errno, which the caller leaves alone meanwhile. */
static int run_in_child(int (*work)(void *), void *argument, char *stack_top)
{
	static _Atomic int is_running;
	struct timespec interval = sys_timespec(STALL_POLL_NS);
	int status = 0;

	is_running = true;

	int pid = sys_clone(work, stack_top, CLONE_VM | CLONE_CHILD_CLEARTID, argument, NULL, NULL,
			    &is_running);

	if (pid < 0)
		return -errno;
	while (SYS(futex, &is_running, FUTEX_WAIT, true, &interval) == -ETIMEDOUT)
		stall_look_for_signals();
	SYS(wait4, pid, &status, __WALL, NULL);
	return result_of(status);
}

/* Returns minus the command's exit status. One that takes too long is left to finish by itself, and counts as
 * successful. */
static int wait_for_command(int pid)
{
	struct timespec interval = sys_timespec(STALL_POLL_NS);
	uint64_t child_signal = SIGNAL_BIT(SIGCHLD);
	int status = 0;

	for (uint64_t idle_ns = 0;
	     SYS(wait4, pid, &status, WNOHANG, NULL) == 0 && !stall_is_too_long(idle_ns);
	     idle_ns += STALL_POLL_NS)
		SYS(rt_sigtimedwait, &child_signal, NULL, &interval, sizeof(child_signal));
	return result_of(status);
}

struct command {
	const struct destination *destination;
	int input;
};

/* Returns the environment without ipp's options, so that the command is not profiled itself. */
static char **command_environment(void)
{
	static char *variables[MAX_VARIABLES];
	size_t count = 0;

	for (char **variable = environ; variable && *variable && count < MAX_VARIABLES - 1; variable++)
		if (!text_starts_with(*variable, OPTIONS_VARIABLE "="))
			variables[count++] = *variable;
	variables[count] = NULL;
	return variables;
}

static int exec_shell(void *argument)
{
	const struct command *command = argument;
	const char *argv[] = { "sh", "-c", command->destination->path + 1, NULL };

	if (command->destination->is_main)
		SYS(chdir, process.options.run.folder);
	if (command->input != 0)
		SYS(dup3, command->input, 0, 0);
	SYS(fcntl, 0, F_SETFD, 0);
	sys_restore_signals(0);
	SYS(execve, "/bin/sh", argv, command_environment());
	return 127;
}

static int write_command(const struct destination *destination)
{
	static _Alignas(16) char stack[16 << 10];
	int ends[2] = { -1, -1 }, rc = (int)SYS(pipe2, ends, O_CLOEXEC);

	if (rc < 0)
		return rc;

	/* This runs in a child that shares the host's memory, where none of the host's handlers must run. */
	for (int sig = 1; sig < NSIG; sig++)
		signals_install_plain(sig, SIGNAL_BIT(sig) & signals_reserved() ? SIG_IGN : SIG_DFL);

	int pid = sys_clone(exec_shell, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD,
			    &(struct command){ destination, ends[0] });

	if (pid < 0)
		return -errno;
	SYS(close, ends[0]);
	SYS(fcntl, ends[1], F_SETFL, O_NONBLOCK);
	rc = write_and_close(ends[1], destination);
	if (rc == -ETIMEDOUT) {
		SYS(kill, pid, SIGTERM);
		return rc;
	}
	return wait_for_command(pid) != 0 ? -ECHILD : rc;
}

static int write_here(const struct destination *destination)
{
	if (destination->kind == OUTPUT_COMMAND)
		return write_command(destination);
	return destination->kind == OUTPUT_FILE ? write_file(destination) : write_stream(destination);
}

static void raise_limit(int resource)
{
	struct rlimit limit = { 0 };

	if (SYS(prlimit64, 0, resource, NULL, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		SYS(prlimit64, 0, resource, &limit, NULL);
	}
}

static int write_with_raised_limits(void *destination)
{
	SYS(prctl, PR_SET_PDEATHSIG, SIGKILL); /* or it could keep all the host's memory for good */
	raise_limit(RLIMIT_NOFILE);
	raise_limit(RLIMIT_FSIZE);

	int rc = write_here(destination);

	if (rc == -EMFILE) {
		SYS(close, 0);
		SYS(close, 3);
		rc = write_here(destination);
	}
	return -rc;
}

int output_write(const struct destination *destination, output_contents *writer)
{
	static _Alignas(16) char stack[128 << 10];

	contents = writer;
	stall_begin();

	int rc = destination->kind == OUTPUT_COMMAND ? 0 : write_here(destination);

	/* A command is always started from a child process. A failed write is tried again from one, since the
	 * host may have used up its descriptors or lowered its own limits. */
	if (destination->kind == OUTPUT_COMMAND ||
	    (!destination->is_checkpoint &&
	     (rc == -EMFILE || (rc == -EFBIG && destination->kind == OUTPUT_FILE))))
		rc = run_in_child(write_with_raised_limits, (void *)destination, stack + sizeof(stack));
	return rc;
}
