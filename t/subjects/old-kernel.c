/* old-kernel COMMAND... - runs the command with the answers that Linux 4.18 gives to what came later: newer
 * system calls, newer advice for madvise(), and newer fields and flags of perf events. */
#include "t/hazards/hazard.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum { LAST_ADVICE = 19, FLAG_BITS = 29, SAMPLE_BITS = 20, FORMAT_BITS = 4, FLAGS_WORD = 5 };

static int judge_event(pid_t pid, uint64_t address)
{
	union {
		struct perf_event_attr fields;
		uint64_t words[sizeof(struct perf_event_attr) / 8];
	} event;

	CHECK(process_vm_readv(pid, &(struct iovec){ &event, sizeof(event) }, 1,
			       &(struct iovec){ (void *)address, sizeof(event) }, 1, 0) == sizeof(event));
	for (size_t i = PERF_ATTR_SIZE_VER5 / 8; i < COUNT(event.words); i++)
		if (event.words[i])
			return E2BIG;
	return event.words[FLAGS_WORD] >> FLAG_BITS || event.fields.sample_type >> SAMPLE_BITS ||
			       event.fields.read_format >> FORMAT_BITS
		       ? EINVAL
		       : 0;
}

static void *answer(void *listener)
{
	for (struct seccomp_notif call;;) {
		memset(&call, 0, sizeof(call));
		if (ioctl((int)(intptr_t)listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
			continue;

		int error = judge_event((pid_t)call.pid, call.data.args[0]);

		ioctl((int)(intptr_t)listener, SECCOMP_IOCTL_NOTIF_SEND,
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
	int status;

	CHECK(argc > 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && personality(UNAME26) >= 0);

	long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
				&(struct sock_fprog){ COUNT(rules), rules });
	pid_t pid = fork();

	CHECK(listener >= 0 && pid >= 0);
	if (pid == 0) {
		execvp(argv[1], argv + 1);
		FAIL("%s: %s", argv[1], strerror(errno));
	}
	start(answer, (void *)listener);
	CHECK(waitpid(pid, &status, 0) == pid);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
