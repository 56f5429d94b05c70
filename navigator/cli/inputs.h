/* inputs.h - opens what the command line names: a database as it is, and dumps by analysing them first. */
#ifndef NAVIGATOR_CLI_INPUTS_H
#define NAVIGATOR_CLI_INPUTS_H

#include "navigator/cli/follower.h"
#include "navigator/cli/options.h"
#include "navigator/cli/temp_folder.h"
#include "navigator/data/store.h"

struct inputs {
	struct store_file files[SIDES]; /* their strings belong to the options or the pool */
	struct temp_folder temp;        /* open only while a job is followed */
	struct follower follower;
};

/* Fills `inputs`, and starts the follower if the dumps are to be served and their job has not ended. Returns
 * NULL with a message on failure. It may fork, so call it before any thread starts. */
struct store *inputs_open(struct inputs *inputs, const struct options *options, struct strings *strings,
			  struct error *err);

/* Takes the follower's news. Returns 0 if there is newer data, or -1 with a message. */
int inputs_read_news(struct inputs *inputs, struct error *err);

/* Returns the store of that data, or NULL with a message. Following ends with the job. */
struct store *inputs_renew(struct inputs *inputs, struct error *err);

/* Stops following, and removes the temporary databases. A store stays readable without them. */
void inputs_close(struct inputs *inputs);

#endif
