/* inside SCENE - has a page fault inside a system call, at a moment when a signal for it would do harm. */
#include "t/subjects/subject.h"

#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Returns a copy of the bytes whose page is not mapped in, so that reading it causes a page fault. */
static void *unmapped_copy(const void *bytes, size_t size)
{
	void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	CHECK(page != MAP_FAILED);
	memcpy(page, bytes, size);
	CHECK(madvise(page, size, MADV_DONTNEED) == 0);
	return page;
}

static void sleeps(long milliseconds)
{
	struct timespec time = { 0, milliseconds * 1000000 };

	CHECK(nanosleep(unmapped_copy(&time, sizeof(time)), NULL) == 0);
}

/* Calls execve() as a raw system call, as Go does, so that ipp's hook does not see it. */
static void raw_exec(void)
{
	static const char path[] = "/bin/true";

	CHECK(syscall(SYS_execve, unmapped_copy(path, sizeof(path)), (const char *[]){ "true", NULL },
		      (char *[]){ NULL }) == 0);
}

/* Stops and continues a sleeping process, as a batch system does to suspend a job. */
static void stopped(void)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		for (int i = 0; i < 5; i++)
			sleeps(40);
		exit(0);
	}
	while (waitpid(child, &status, WNOHANG) == 0) {
		CHECK(kill(child, SIGSTOP) == 0);
		sleeps(5);
		CHECK(kill(child, SIGCONT) == 0);
		sleeps(15);
	}
	CHECK(status == 0);
}

/* A request completes during a sleep, which the kernel resumes unseen. Without io_uring it only sleeps. */
static void completion(void)
{
	struct io_uring_params ring = { 0 };
	struct timespec soon = { 0, 30000000 };
	int fd = (int)syscall(SYS_io_uring_setup, 1, &ring);

	if (fd >= 0) {
		char *queue = mmap(NULL, ring.sq_off.array + sizeof(unsigned), PROT_READ | PROT_WRITE,
				   MAP_SHARED, fd, IORING_OFF_SQ_RING);
		struct io_uring_sqe *request =
			mmap(NULL, sizeof(*request), PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQES);

		CHECK(queue != MAP_FAILED && request != MAP_FAILED);
		*request = (struct io_uring_sqe){ .opcode = IORING_OP_TIMEOUT,
						  .addr = (uintptr_t)&soon,
						  .len = 1 };
		*(unsigned *)(queue + ring.sq_off.tail) = 1;
		CHECK(syscall(SYS_io_uring_enter, fd, 1, 0, 0, NULL, 0) == 1);
	}
	sleeps(100);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "raw_exec", raw_exec },
		{ "stopped", stopped },
		{ "completion", completion },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
