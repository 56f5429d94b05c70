/* other-kernel KIND COMMAND... - runs the command as if on another machine.
 *   4.18     Newer system calls, advice for madvise(), and fields and flags of perf events are refused.
 *   one-cpu  Perf events count only on CPU 0, as they do on one kind of a hybrid CPU's cores. */
#include "t/hazards/hazard.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum { LAST_ADVICE = 19, FLAG_BITS = 29, SAMPLE_BITS = 20, FORMAT_BITS = 4, FLAGS_WORD = 5 };

union event {
	struct perf_event_attr fields;
	uint64_t words[sizeof(struct perf_event_attr) / 8];
};

static int listener;
static bool has_one_cpu;

static int error_in_4_18(const union event *event)
{
	for (size_t i = PERF_ATTR_SIZE_VER5 / 8; i < COUNT(event->words); i++)
		if (event->words[i])
			return E2BIG;
	return event->words[FLAGS_WORD] >> FLAG_BITS || event->fields.sample_type >> SAMPLE_BITS ||
			       event->fields.read_format >> FORMAT_BITS
		       ? EINVAL
		       : 0;
}

static void open_on_one_cpu(const struct seccomp_notif *call, union event *event)
{
	long fd = syscall(SYS_perf_event_open, event, call->data.args[1] ?: call->pid, 0, -1, 0);

	CHECK(fd >= 0);
	ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD,
	      &(struct seccomp_notif_addfd){ call->id, SECCOMP_ADDFD_FLAG_SEND, (uint32_t)fd, 0, O_CLOEXEC });
	CHECK(close((int)fd) == 0);
}

/* This thread was there before the filter, so its own calls pass. */
static void *answer(void *barrier)
{
	pthread_barrier_wait(barrier);
	for (struct seccomp_notif call;;) {
		union event event;

		memset(&call, 0, sizeof(call));
		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
			continue;
		CHECK(process_vm_readv((pid_t)call.pid, &(struct iovec){ &event, sizeof(event) }, 1,
				       &(struct iovec){ (void *)call.data.args[0], sizeof(event) }, 1,
				       0) == sizeof(event));

		int error = error_in_4_18(&event);

		if (has_one_cpu)
			open_on_one_cpu(&call, &event);
		else
			ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
			      &(struct seccomp_notif_resp){ call.id, 0, -error,
							    error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE });
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, SYS_rseq, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_ADVICE, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	pthread_barrier_t both;
	int status;

	CHECK(argc > 2 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && personality(UNAME26) >= 0);
	has_one_cpu = !strcmp(argv[1], "one-cpu");
	CHECK(pthread_barrier_init(&both, NULL, 2) == 0);
	start(answer, &both);
	listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
				&(struct sock_fprog){ COUNT(rules), rules });

	pid_t pid = fork();

	CHECK(listener >= 0 && pid >= 0);
	if (pid == 0) {
		execvp(argv[2], argv + 2);
		FAIL("%s: %s", argv[2], strerror(errno));
	}
	pthread_barrier_wait(&both);
	CHECK(waitpid(pid, &status, 0) == pid);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
