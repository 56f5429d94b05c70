/* process.h - what the library knows about the process that it is in. Signal-safe. */
#ifndef LIB_PROCESS_PROCESS_H
#define LIB_PROCESS_PROCESS_H

#include "lib/options/job.h"

struct process {
	struct options options;
	struct job job;
	bool in_run;        /* the environment had options; if not, the library does nothing at all */
	bool profiled;      /* and -t, if given, matches; set once everything is ready */
	bool launched;      /* this is the process that the user started */
	bool has_main_name; /* its dump gets the name without a pid */
	bool forked;        /* it has not called exec since it was forked */
	bool has_written;   /* a dump other than the last one exists */
	int pid;
	const char *argv0, *command;
	uint64_t start_ns, start_monotonic_ns;
	uint64_t cpu_before_ns; /* the CPU time of earlier programs in this process */
	uint64_t stderr_id;
};

extern HIDDEN struct process process;

/* Reads the options from the environment. Returns whether this program is to be profiled. */
bool process_start(char *const *argv);

void process_after_fork(void);

/* The value of the first entry with that tag in the executable's dynamic section, or 0. It works before
 * process_start() too. */
uintptr_t process_dynamic_value(long tag);

/* Whether -t, if given, matches. */
bool process_is_target(const char *argv0);

/* Whether this is the process that the user means, and not one of its helpers. Only there is it worth a
 * warning that a mode has found nothing. */
bool process_is_main(void);

/* True in the child of vfork() or of a raw clone(). The library's state is then somebody else's. */
bool process_in_vfork_child(void);

/* Since the start. It makes a system call, as the host may have a clock_gettime() of its own. */
uint64_t process_age_ns(void);

#endif
