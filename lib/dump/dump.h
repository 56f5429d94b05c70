/* dump.h - writes the profile. Any thread may call, even from the handler of a fatal signal: nothing here
 * uses malloc(), needs new memory or waits for a lock that the host could hold. errno is kept. */
#ifndef LIB_DUMP_DUMP_H
#define LIB_DUMP_DUMP_H

#include <stdbool.h>
#include <stdint.h>

enum dump_kind {
	DUMP_LAST,        /* followed by the closing line, and by no other dump */
	DUMP_PROVISIONAL, /* under the last dump's name, in case there is no other */
	DUMP_EXEC,
	DUMP_SNAPSHOT,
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
	/* dump_write() sets these two. */
	int error;
	bool written;
};

/* Returns 0, or minus an error number that has been reported. */
int dump_write(struct dump_request *request);

/* Removes what a DUMP_EXEC request wrote, after the exec has failed. */
void dump_after_failed_exec(struct dump_request *request);

/* Prints the closing line in a process that writes no last dump. That line says what the run has written. */
void dump_notice(void);

void dump_after_fork(void);

#endif
