/* process.h - what the library knows about the process that it is in. Signal-safe. */
#ifndef LIB_PROCESS_PROCESS_H
#define LIB_PROCESS_PROCESS_H

#include "lib/options/job.h"

struct process {
	struct options options;
	struct job job;
	bool in_run;        /* the environment had options; if not, the library does nothing at all */
	bool profiled;      /* it is being profiled; set only once everything is ready */
	bool launched;      /* this is the process that the user started */
	bool has_main_name; /* its dump gets the name without a pid */
	bool forked;        /* it has not called exec since it was forked */
	bool has_written;   /* a snapshot, or a dump before an exec, has been written */
	int pid;
	const char *argv0, *command;
	uint64_t start_ns, start_monotonic_ns;
	uint64_t cpu_before_ns; /* the CPU time of earlier programs in this process that have dumps */
	uint64_t main_file; /* identifies the file that had the main name when the process began, or is 0 */
	uint64_t stderr_id;
};

extern HIDDEN struct process process;

/* Reads the options from the environment. Returns whether this program is to be profiled. */
bool process_start(char *const *argv);

/* Makes `process` describe the child of a fork. */
void process_after_fork(void);

/* The value of the first entry with that tag in the executable's dynamic section, or 0. It works before
 * process_start() too. */
uintptr_t process_dynamic_value(long tag);

/* Whether a program with this argv[0] matches -t. Without -t, every program does. */
bool process_is_target(const char *argv0);

/* Whether this is the main process: the one that the user means, and not a child that it has started. Only
 * there is it worth a warning that a mode has found nothing. */
bool process_is_main(void);

/* True in the child of vfork() or of a raw clone(), where no fork handler has run. The library's state then
 * describes the parent, and may be shared with it, so it must not be changed. */
bool process_in_vfork_child(void);

/* The time since the start, or since the fork. It makes a system call, since the host may have a
 * clock_gettime() of its own. */
uint64_t process_age_ns(void);

/* The CPU time that is this program's to account for. */
uint64_t process_cpu_ns(void);

#endif
