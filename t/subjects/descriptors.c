/* descriptors.c - gets descriptors in every way, each in a function of its own.
 * `keep` leaves them open, `close` closes them again, and `three` leaks three of many. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <pthread.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART static __attribute__((noinline))
#define NOWHERE "/dev/null"

static int closes;

static int got(int fd)
{
	if (fd < 0)
		exit(3);
	if (closes)
		close(fd);
	return fd;
}

static void got_stream(FILE *stream, int (*closer)(FILE *))
{
	if (!stream)
		exit(3);
	if (closes)
		closer(stream);
}

static void got_pair(int rc, const int *ends)
{
	got(rc == 0 ? ends[0] : -1);
	got(ends[1]);
}

/* The barrier keeps each function on the stack until its calls are over. */
#define WAY(name, ...)                               \
	APART void way_##name(void)                  \
	{                                            \
		int ends[2] = { -1, -1 };            \
		__VA_ARGS__;                         \
		__asm__ volatile("" ::"r"(ends[0])); \
	}

// clang-format off
#define WAYS \
	WAY(open, got(open(NOWHERE, O_RDONLY)); open("/no/such/file", O_RDONLY)) \
	WAY(openat, got(openat(AT_FDCWD, NOWHERE, O_RDONLY))) \
	WAY(creat, got(creat("made", 0640))) \
	WAY(mkstemp, char name[] = "tmpXXXXXX"; got(mkstemp(name)); unlink(name)) \
	WAY(fopen, got_stream(fopen(NOWHERE, "r"), fclose)) \
	WAY(freopen, got_stream(freopen(NOWHERE, "w", fdopen(dup(0), "r")), fclose)) \
	WAY(tmpfile, got_stream(tmpfile(), fclose)) \
	WAY(popen, got_stream(popen("exit", "r"), pclose)) \
	WAY(setmntent, got_stream(setmntent("/proc/mounts", "r"), endmntent)) \
	WAY(opendir, DIR *folder = opendir("."); if (closes) closedir(folder)) \
	WAY(dup, got(dup(0))) \
	WAY(dup2, dup2(0, 200); dup2(200, 200); got(dup3(0, 200, 0))) \
	WAY(fcntl, got(fcntl(0, F_DUPFD_CLOEXEC, 300)); fcntl(0, F_GETFL)) \
	WAY(pipe, got_pair(pipe(ends), ends); got_pair(pipe2(ends, O_CLOEXEC), ends)) \
	WAY(socketpair, got_pair(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), ends)) \
	WAY(accept, got(accept_one())) \
	WAY(recvmsg, got(receive_one())) \
	WAY(eventfd, got(eventfd(0, 0))) \
	WAY(timerfd, got(timerfd_create(CLOCK_MONOTONIC, 0))) \
	WAY(signalfd, sigset_t none; sigemptyset(&none); got(signalfd(signalfd(-1, &none, 0), &none, 0))) \
	WAY(epoll, got(epoll_create1(0))) \
	WAY(inotify, got(inotify_init1(0))) \
	WAY(memfd, got(memfd_create("m", 0))) \
	WAY(openpty, got_pair(openpty(&ends[0], &ends[1], NULL, NULL, NULL), ends)) \
	WAY(syscall, got((int)syscall(SYS_openat, AT_FDCWD, NOWHERE, O_RDONLY)))
// clang-format on

static int accept_one(void)
{
	struct sockaddr_un address = { AF_UNIX, "socket" };
	int listener = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);

	unlink(address.sun_path);
	if (listener < 0 || client < 0 || bind(listener, (struct sockaddr *)&address, sizeof(address)) != 0 ||
	    listen(listener, 1) != 0 || connect(client, (struct sockaddr *)&address, sizeof(address)) != 0)
		exit(3);

	int fd = accept(listener, NULL, NULL);

	close(listener);
	close(client);
	return fd;
}

static int receive_one(void)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = { 0 };
	char byte = 0;
	struct msghdr message = { .msg_iov = &(struct iovec){ &byte, 1 },
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	struct cmsghdr *part = CMSG_FIRSTHDR(&message);
	int ends[2], fd;

	*part = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || sendmsg(ends[0], &message, 0) != 1 ||
	    recvmsg(ends[1], &message, 0) != 1)
		exit(3);
	memcpy(&fd, CMSG_DATA(part), sizeof(fd));
	close(ends[0]);
	close(ends[1]);
	return fd;
}

WAYS // NOLINT(cert-env33-c)

	APART void
	leak_three(void)
{
	for (int i = 0; i < 100; i++) {
		int fd = open(NOWHERE, O_RDONLY);

		if (i % 40)
			close(fd);
	}
}

APART void *pass_on(void *slot)
{
	for (int i = 0; i < 20000; i++)
		close(__atomic_exchange_n((int *)slot, dup(0), __ATOMIC_SEQ_CST));
	return NULL;
}

/* What the children close and open is theirs, and a failure's errno is the caller's. */
static int three(void)
{
	pthread_t threads[4];
	int slot = -1;

	leak_three();
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, pass_on, &slot);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	close(slot);
	if (vfork() == 0) {                     // NOLINT(*vfork)
		for (int fd = 3; fd < 10; fd++) // NOLINT(*.Vfork)
			close(fd);
		_exit(dup(0) < 0);
	}
	wait(NULL);
	if (!freopen(NOWHERE, "w", stdout) || dup2(0, 500) < 0 ||
	    syscall(436 /* close_range */, 400, ~0U, 0) < 0)
		close(500);
	return open("/no/such/file", O_RDONLY) == -1 && errno == ENOENT ? 0 : 3;
}

int main(int argc, char **argv)
{
	if (argc < 2 || !strcmp(argv[1], "three"))
		return three();
	closes = !strcmp(argv[1], "close");
	umask(0);
#undef WAY
#define WAY(name, ...) way_##name();
	WAYS return 0;
}
