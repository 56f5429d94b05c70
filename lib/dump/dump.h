/* dump.h - writes the profile. Any thread may call, even from the handler of a fatal signal: nothing here
 * uses malloc(), needs new memory or waits for a lock that the host could hold. errno is kept. */
#ifndef LIB_DUMP_DUMP_H
#define LIB_DUMP_DUMP_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

enum dump_kind {
	DUMP_LAST,        /* followed by the closing line, and by no other dump */
	DUMP_PROVISIONAL, /* under the last dump's name, in case there is no other */
	DUMP_EXEC,
	DUMP_SNAPSHOT,
	DUMP_CHECKPOINT, /* only through dump_checkpoint() */
};

struct dump_request {
	enum dump_kind kind;
	const char *end;         /* for the dump's `end` field; null for a snapshot */
	uint8_t exit_status;     /* 0 if it is not known */
	const char *destination; /* for a snapshot: a file or "|command" instead of the next numbered name */
	bool compress;           /* whether to compress the dump to `destination` */
	bool takes_last_name;    /* for a snapshot: use the last dump's name, as igprof's -D does */
	bool keeps_main_name;    /* for DUMP_EXEC: this dump gets the main name, not the new program's */
	bool leaves_pid_name;    /* for DUMP_EXEC: keep the .pPID name free for the new program */
	bool ends_run;           /* for DUMP_EXEC: the launched process's new program will not load ipp */
	bool parks_threads;      /* the other threads have been sent the signal that stops them */
	/* dump_write() sets these two. */
	int error;
	bool written;
};

/* Returns 0, or minus an error number that has been reported. */
int dump_write(struct dump_request *request);

/* Whether this dump says where each thread stands: it does unless the program has come to its end by itself.
 */
bool dump_shows_threads(const struct dump_request *request);

/* Replaces the process's checkpoint, and stores how long that took without the waits for a busy CPU. Returns
 * 0, or minus an error number that has not been reported. That is -EBUSY while another dump is being written
 * or a thread is calling exec. The checkpoint is removed once the program has a later dump under its final
 * name. */
enum { DUMP_HAS_NO_CHECKPOINT = -ENOTSUP }; /* and never will */
int dump_checkpoint(uint64_t *cost_ns);

/* Called at the start. If an earlier run has left a file under the main name or that of its checkpoint, this
 * writes a checkpoint without stacks and returns true. However soon this run is killed, that file then does
 * not pass for its own. */
bool dump_supersede_earlier_run(void);

/* Removes what a DUMP_EXEC request wrote, after the exec has failed. */
void dump_after_failed_exec(struct dump_request *request);

/* Prints the closing line in a process that writes no last dump. That line says what the run has written. */
void dump_notice(void);

void dump_after_fork(void);

#endif
