/* profile.h - what a database says about the profile as a whole.
 * Only igprof's six tables are required; the ipp_* tables add to them when present.
 * Every function that returns int gives 0, or -1 with a message that names the file. */
#ifndef NAVIGATOR_DATA_PROFILE_H
#define NAVIGATOR_DATA_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "navigator/data/database.h"

enum unit { UNIT_COUNT, UNIT_BYTES, UNIT_NANOSECONDS };

struct summary {
	char counter[256]; /* its name, cut to fit */
	enum unit unit;
	double period; /* a value times the period is an amount in the unit */
	bool sampled;
	bool maximum;  /* values combine by taking the largest, not by adding */
	bool relative; /* stored percentages are of each row's baseline, not of the total */
	int64_t total, calls;
	int64_t functions;
};

/* Fails unless the database holds a complete profile. Call it outside a transaction. */
int profile_check(struct database *db, struct error *err);

/* These two run inside a transaction. */
int profile_summary(struct database *db, struct summary *summary, struct error *err);

/* Visits the run's losses, estimates and warnings. The text lasts until `each` returns. */
typedef void profile_note_fn(const char *text, void *context);
int profile_notes(struct database *db, profile_note_fn *each, void *context, struct error *err);

#endif
