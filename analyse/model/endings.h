/* endings.h - says in words how the processes of a run ended, from the field `end` of their dumps. */
#ifndef ANALYSE_MODEL_ENDINGS_H
#define ANALYSE_MODEL_ENDINGS_H

#include "analyse/base/strings.h"
#include "analyse/model/records.h"

/* ENDING_ABORT is a signal or MPI_Abort, and ENDING_FAILURE an exit whose status is not 0. Another tool's
 * profile gives ENDING_UNKNOWN. */
enum ending_kind {
	ENDING_ABORT,
	ENDING_CHECKPOINT,
	ENDING_SNAPSHOT,
	ENDING_EXEC,
	ENDING_FAILURE,
	ENDING_EXIT,
	ENDING_UNKNOWN
};

/* The processes that ended in one way. */
struct ending {
	enum ending_kind kind;
	const char *clause; /* interned, as in "ranks 2,5 were ended by SIGABRT" */
	bool has_unranked;  /* some of them have no MPI rank */
	bool has_most_work; /* they used over half of the CPU time of all */
};

struct endings {
	struct ending *items; /* for free(); in the order of their kinds */
	uint32_t count;
};

/* The texts of the processes must be interned. */
struct endings endings_find(const struct process *processes, uint32_t count, struct strings *strings);

#endif
