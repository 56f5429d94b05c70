/* overview.h - whether a job is efficient, and what to look at first: the figures and words that --overview
 * and the navigator's page both show. Texts are interned, and may hold any bytes. */
#ifndef ANALYSE_OVERVIEW_OVERVIEW_H
#define ANALYSE_OVERVIEW_OVERVIEW_H

#include "analyse/overview/findings.h"

enum { OVERVIEW_MOST_PARTS = 9, OVERVIEW_MOST_EFFICIENCIES = 5, OVERVIEW_MOST_FUNCTIONS = 3 };

/* A part of the wall time, or an efficiency. */
struct overview_figure {
	const char *key; /* a word for scripts and style sheets */
	const char *name;
	double share;       /* from 0 to 1 */
	const char *remark; /* or NULL */
};

/* The processes of one rank or one host. */
struct overview_group {
	const char *host; /* of a rank, that of its principal process */
	int64_t rank;     /* ABSENT for a host */
	uint32_t ranks, processes;
	double memory; /* the sum of their peak resident sizes, which need not have coincided; 0 if unknown */
	double useful; /* the mean over its ranks, or NAN */
};

struct overview_groups {
	struct overview_group *items;
	uint32_t count, capacity;
};

struct overview {
	struct job job;
	struct balance balance;
	struct constructs constructs;
	struct culprits culprits;
	struct findings findings;

	const char *program;  /* of the process that has used the most CPU time */
	const char *headline; /* such as "12.3s, 4 ranks on 2 hosts, 8 threads at work" */
	struct overview_figure parts[OVERVIEW_MOST_PARTS]; /* their shares add up to 1 */
	struct overview_figure efficiencies[OVERVIEW_MOST_EFFICIENCIES];
	struct culprit functions[OVERVIEW_MOST_FUNCTIONS]; /* that compute the most */
	uint32_t part_count, efficiency_count, function_count;
	double thread_time;                  /* of which those functions' times are a part */
	const char *advice;                  /* sentences on what the modes cannot tell, or NULL */
	const char *verdict;                 /* a sentence for a job without findings, or else NULL */
	const char *memory;                  /* sentences, or NULL */
	struct overview_groups ranks, hosts; /* those with the most memory first */
};

/* `spell` writes the amounts in the texts, and the other arguments are those of job_open(). Call
 * overview_free() even after a failure. The result must not be moved. */
int overview_make(struct overview *overview, const struct view_spec *spec, const struct rank_rows *rows,
		  job_spelling_fn *spell, struct error *err);
void overview_free(struct overview *overview);

/* The part of overview_make() that is in memory.c. */
void overview_find_memory(struct overview *overview);

#endif
