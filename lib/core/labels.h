/* labels.h - one small integer for each set of labels that a tree can carry. Signal-safe. */
#ifndef LIB_CORE_LABELS_H
#define LIB_CORE_LABELS_H

#include "lib/base/base.h"

enum {
	LABELS_OWN_THREADS = 256, /* later threads are merged by name */
	LABELS_NONE = LABELS_OWN_THREADS + 1,
	THREAD_NAME_BYTES = 16,
};

struct labels {
	uint32_t thread; /* 0: merged by name */
	int tid;
	char thread_name[THREAD_NAME_BYTES];
};

/* Numbers the next thread. */
uint32_t labels_count_thread(void);
uint32_t labels_thread_count(void);

/* The labels of the calling thread, which has that number, under the name that it has now. Never 0. */
uint32_t labels_of_thread(uint32_t number);

/* The labels of a thread after it has been given a name. */
uint32_t labels_rename(uint32_t id, const char *name);

/* Asks the kernel for the name of a running thread, if it has labels of its own. */
void labels_refresh(uint32_t id);

const struct labels *labels_get(uint32_t id);

/* Starts the numbering again, for the child of a fork. */
void labels_restart(void);

#endif
