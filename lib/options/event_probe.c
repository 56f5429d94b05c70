/* event_probe.c - tries whether a perf event can be opened, and says why not. */
#include "lib/options/event_kinds.h"

#include "lib/base/sys.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

static int open_once(const struct event *event)
{
	struct perf_event_attr attributes = event_kinds_attributes(event);

	attributes.disabled = true;

	long fd = SYS(perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? (int)fd : (int)SYS(close, fd);
}

static void explain_refusal(const struct event *event, int negative_error, struct text *text)
{
	char level[16];
	bool is_known = sys_read_file(PARANOID, level, sizeof(level)) > 0;
	int allowed = event->in_kernel ? 1 : 2;

	level[strcspn(level, "\n")] = '\0';
	if (negative_error == -EACCES && is_known && *level != '-' && (level[1] || *level - '0' > allowed))
		text_format(text, "%s" PARANOID " is %s, and it needs %d or less, or CAP_PERFMON",
			    event->in_scheduler ? "it could only count zero, as it happens in the kernel: "
						: "",
			    level, allowed);
	else if (SYS(prctl, PR_GET_SECCOMP) > 0)
		text_add(text, "a seccomp filter, such as a container's, refuses perf_event_open");
	else if (negative_error == -ENOSYS)
		text_add(text, "this kernel has no perf events");
	else
		text_add(text, "a security policy refuses perf_event_open");
}

static void explain_error(const struct event *event, int negative_error, struct text *text)
{
	/* Every PMU counts cycles, so if that event does not exist either, there is no PMU. */
	const struct event cycles = { .type = PERF_TYPE_HARDWARE, .in_user = true };
	bool is_hardware = event->type != PERF_TYPE_SOFTWARE;
	int cycles_error = is_hardware ? open_once(&cycles) : 0;

	if (cycles_error == -ENOENT || cycles_error == -ENODEV)
		text_add(text,
			 "there is no PMU here, as in many virtual machines, so only software events work");
	else if (negative_error == -EACCES || negative_error == -EPERM || negative_error == -ENOSYS)
		explain_refusal(event, negative_error, text);
	else if (is_hardware && negative_error == -EOPNOTSUPP)
		text_add(text, "this PMU cannot sample it");
	else if (is_hardware && (negative_error == -ENOENT || negative_error == -EINVAL))
		text_add(text, "this CPU has no such event");
	else
		text_format(text, "perf_event_open: %s", sys_error_text(negative_error));
}

bool event_probe(struct event *event, struct text *cause)
{
	int rc = open_once(event);

	if ((rc == -EACCES || rc == -EPERM) && event->in_user && event->in_kernel && !event->in_scheduler) {
		event->in_kernel = false;
		event->is_narrowed = true;
		rc = open_once(event);
	}
	if (rc < 0)
		explain_error(event, rc, cause);
	return rc >= 0;
}
