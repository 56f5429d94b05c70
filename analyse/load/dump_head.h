/* dump_head.h - what the name and the first lines of a dump tell, without reading the rest. ipp(1) says how
 * dumps are named. It is private to load/. */
#ifndef ANALYSE_LOAD_DUMP_HEAD_H
#define ANALYSE_LOAD_DUMP_HEAD_H

#include "analyse/model/profile.h"

/* The strings are interned. Only the path is set for anything but a regular file that libipp wrote. */
struct dump_head {
	const char *path;
	struct process process;
	/* Equal for all paths that lead to the same folder. */
	const char *folder;
	/* The base name without .pPID, .sNUMBER, .part and .gz. */
	const char *stem;
	/* Equal for all dumps that were written into one folder under one -o, whatever their ranks. */
	const char *output;
	/* Whether the name has no pid, which shows that -o was given. Without -o every name has a pid, and no
	 * run replaces another's dumps. */
	bool is_named;
	/* Whether the name has the process's rank. Under another name, the dumps of more ranks may follow. */
	bool names_rank;
	bool is_needless; /* for the caller: it is not to be read */
};

struct dump_head dump_head_read(const char *path, struct strings *strings);

static inline bool dump_head_is_known(const struct dump_head *head)
{
	return head->output != NULL;
}

/* Whether the dump had been written more than `margin_ns` before that time. */
static inline bool dump_head_ended_before(const struct dump_head *head, int64_t time_ns, int64_t margin_ns)
{
	return head->process.duration_ns != ABSENT && time_ns >= head->process.start_ns &&
	       head->process.duration_ns < time_ns - head->process.start_ns - margin_ns;
}

#endif
