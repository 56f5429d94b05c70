/* descriptors.c - names the file behind a descriptor, by its link in /proc. */
#include "lib/modes/io/descriptors.h"

#include "lib/base/sys.h"
#include "lib/modes/io/io.h"
#include "lib/modes/io/paths.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/hook.h"

#include <errno.h>
#include <string.h>

#define DELETED " (deleted)"

struct fd_table descriptors;

/* The kernel's names for these have a number that means nothing in a report. */
static const char *kind_of(const char *link)
{
	static const struct {
		const char *start, *name;
	} kinds[] = {
		{ "pipe:", "[pipe]" },          { "socket:", "[socket]" },
		{ "/dev/pts/", "[terminal]" },  { "/dev/tty", "[terminal]" },
		{ "/dev/ptmx", "[terminal]" },  { "/dev/console", "[terminal]" },
		{ "/memfd:", "[memory file]" }, { "anon_inode:inotify", "[inotify]" },
	};

	for (size_t i = 0; i < COUNT(kinds); i++)
		if (text_starts_with(link, kinds[i].start))
			return kinds[i].name;
	if (text_starts_with(link, "anon_inode:["))
		return strchr(link, '[');
	return *link == '/' ? NULL : "[other descriptor]";
}

/* Takes out of a path what the kernel has added, and what would differ from run to run. */
static void tidy(char *path, int fd)
{
	char own[32];
	struct text text = TEXT_IN(own);
	struct stat info = { 0 };

	if (text_ends_with(path, DELETED) && SYS(fstat, fd, &info) == 0) {
		struct stat named;

		if (sys_stat(path, &named) < 0 || named.st_ino != info.st_ino)
			path[strlen(path) - strlen(DELETED)] = '\0';

		char *name = strrchr(path, '/') + 1;

		text_format(&text, "#%lu", (unsigned long)info.st_ino); /* from O_TMPFILE */
		if (!strcmp(name, own))
			memcpy(name, "[unnamed]", sizeof("[unnamed]"));
	} else if (text_starts_with(path, "/proc/")) {
		text_format(&text, "/proc/%d/", process.pid);
		if (text_starts_with(path, own) && strlen(path) < PATH_MAX - sizeof("self")) {
			memmove(path + strlen("/proc/self/"), path + text.length,
				strlen(path + text.length) + 1);
			memcpy(path, "/proc/self/",
			       strlen("/proc/self/")); // NOLINT(bugprone-not-null-terminated-result)
		}
	}
}

/* /proc/self has no descriptors once the first thread has ended. Returns 0 if `fd` is not open. */
static uint32_t ask_kernel(int fd, char *path)
{
	char link[48];
	struct text text = TEXT_IN(link);

	text_format(&text, "/proc/thread-self/fd/%d", fd);

	const long length = sys_readlink(link, path, PATH_MAX);

	if (length == -ENAMETOOLONG)
		return paths_of_other("[path too long]");
	if (length < 0 && SYS(fcntl, fd, F_GETFD) < 0)
		return 0;
	if (length < 0) {
		log_warning("--io cannot name files, since /proc is not mounted or cannot be read");
		return paths_of_other("[unknown]");
	}
	if (kind_of(path))
		return paths_of_other(kind_of(path));
	tidy(path, fd);
	return paths_of_file(path);
}

/* /proc takes microseconds. If a name spells a path that it has given before, that is the file. */
static uint32_t recognise(int folder, const char *name, char *path)
{
	if (*name == '/')
		return paths_find(name);

	const char *start = folder == AT_FDCWD ? NULL : paths_name(descriptors_known_site(folder));
	const long bytes = folder == AT_FDCWD ? SYS(getcwd, path, PATH_MAX) : 0;

	if (!start && bytes < 1)
		return 0;

	const size_t length = start ? 0 : (size_t)bytes - 1;
	struct text text = text_start(path + length, PATH_MAX - length);

	text_add(&text, start ?: "");
	text_add(&text, "/");
	text_add(&text, text_starts_with(name, "./") ? name + 2 : name);
	return text.cut ? 0 : paths_find(path);
}

/* A vfork child shares the table, but has descriptors of its own. */
static uint32_t learn(int fd, bool is_from_open, int folder, const char *name)
{
	struct io_recorder *self = (struct io_recorder *)hook_enter(&io_profiler, EVENT_NEW);

	if (!self)
		return 0;

	uint32_t site = (name ? recognise(folder, name, self->path) : 0) ?: ask_kernel(fd, self->path);
	struct descriptor *descriptor = site && !process_in_vfork_child()
						? fd_table_add(&descriptors, fd, sizeof(*descriptor))
						: NULL;

	if (descriptor) {
		store_relaxed(&descriptor->is_from_open, is_from_open);
		store_release(&descriptor->site, site);
	}
	if (!site && !(site = paths_of_other("[not open]")))
		profiler_lose(&io_profiler, LOSS_NO_MEMORY, 1);
	hook_leave(&self->traffic.base);
	return site;
}

RARE uint32_t descriptors_learn(int fd)
{
	return learn(fd, false, 0, NULL);
}

/* The names that fail are often many, and would use up the bound. */
void descriptors_begin_open(struct traffic_call *call, struct position caller, struct traffic_name *frame,
			    int replaced)
{
	static _Atomic uint32_t not_open;

	if (unlikely(!load_relaxed(&not_open)))
		not_open = paths_of_other("[not open]");
	traffic_begin(call, &io_profiler, caller, frame,
		      descriptors_known_site(replaced) ?: load_relaxed(&not_open));
}

void descriptors_end_open(struct traffic_call *call, int fd, int folder, const char *name)
{
	const uint64_t ticks = clock_ticks();

	descriptors_forget(fd, fd);
	if (call->recorder && traffic_end_at(call, ticks, fd < 0 ? 0 : learn(fd, true, folder, name))) {
		traffic_add(call, IO_OPENS, fd >= 0, fd >= 0);
		traffic_leave(call);
	}
}

void descriptors_forget(int first, int last)
{
	for (int64_t fd = first; fd >= 0 && fd <= last && (uint64_t)fd < load_relaxed(&descriptors.end); fd++)
		if (descriptors_known_site((int)fd))
			store_relaxed(&descriptors_find((int)fd)->site, 0);
}

void descriptors_note_closed(int fd)
{
	struct descriptor *descriptor = descriptors_find(fd);
	uint32_t site = descriptor ? load_acquire(&descriptor->site) : 0;

	if (site && !load_relaxed(&descriptor->is_from_open))
		atomic_compare_exchange_strong(&descriptor->site, &site, 0);
}
