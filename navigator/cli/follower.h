/* follower.h - keeps the database of a running job current. A child process watches the dumps and has each
 * analysis done by a process of its own, so that neither its memory nor its failure reaches the server.
 * Those processes die with the thread that started the follower. */
#ifndef NAVIGATOR_CLI_FOLLOWER_H
#define NAVIGATOR_CLI_FOLLOWER_H

#include <sys/types.h>

#include "analyse/base/error.h"
#include "navigator/cli/input_stamp.h"

struct follower {
	/* The caller sets these four. The stamp is that of the dumps which the database now holds. */
	struct input_stamp stamp;
	const char *database, *folder; /* the temporary folder holds the database */
	bool is_native;

	pid_t pid; /* 0 unless it is running */
	int fd;    /* becomes readable when there is news */
};

/* This forks, so call it before any thread starts. */
int follower_start(struct follower *follower, struct error *err);

/* Waits for news. Returns 0 if the database has been replaced, or -1 with a message. If the follower itself
 * has died, it is stopped too. */
int follower_read(struct follower *follower, struct error *err);

/* It does nothing if the follower is not running. */
void follower_stop(struct follower *follower);

#endif
