/* findings.h - what keeps a job from being faster, as far as its figures show that beyond doubt. */
#ifndef ANALYSE_OVERVIEW_FINDINGS_H
#define ANALYSE_OVERVIEW_FINDINGS_H

#include "analyse/overview/balance.h"
#include "analyse/overview/constructs.h"
#include "analyse/overview/culprits.h"

enum { FINDINGS_MOST = 5, FINDINGS_LEAST_PERCENT = 10 /* of the run, that a finding must be able to save */ };

#define FINDINGS_LEAST_SAVING_NS 50e6

/* Where the evidence can be seen. */
enum evidence {
	EVIDENCE_IMBALANCE,
	EVIDENCE_CONSTRUCTS,
	EVIDENCE_STACKS,
	EVIDENCE_MESSAGES,
	EVIDENCE_FILES,
	EVIDENCE_QUEUE,
	EVIDENCE_NEEDS_RERUN
};

/* The texts are interned, and may hold any bytes. */
struct finding {
	const char *kind;  /* a word for scripts, such as rank-imbalance */
	const char *title; /* begins in lower case, unless with a name */
	const char *text;  /* whole sentences */
	double saving;     /* of the run's wall time, at most */
	enum evidence evidence;
	const struct function *function; /* with EVIDENCE_STACKS, a function of those stacks, or NULL */
	struct bin_range bins;           /* empty for the whole run */
};

struct findings {
	struct finding items[FINDINGS_MOST]; /* the largest saving first */
	uint32_t count;
};

void findings_find(struct findings *findings, const struct culprits *culprits, const struct balance *balance,
		   const struct constructs *constructs);

#endif
