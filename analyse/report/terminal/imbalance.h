/* imbalance.h - what the two forms of --imbalance share: the terminal's in imbalance.c, and imbalance_csv.c.
 */
#ifndef ANALYSE_REPORT_TERMINAL_IMBALANCE_H
#define ANALYSE_REPORT_TERMINAL_IMBALANCE_H

#include "analyse/report/csv.h"
#include "analyse/report/terminal/screen.h"
#include "analyse/transform/spread.h"

struct compared_members {
	struct member_costs per_member;
	struct spreads *spreads; /* by function of per_member.view */
	double period;           /* turns its values into amounts */
};

/* A function, with its index on each side or NO_INDEX. */
struct imbalance_row {
	const struct function *function;
	uint32_t indices[SIDES];
};

struct imbalance_report {
	const struct report *report;
	struct compared_members sides[SIDES];
	ARRAY(struct imbalance_row) rows; /* the first is the total */
	struct screen screen;
	struct csv csv;
	enum key over;
	int member_width;
	bool has_noise;
};

/* A spread in the counter's unit. All are 0 on a side that lacks the function. */
struct amounts {
	double saving, min, mean, max;
	double variance; /* of the max, from sampling */
	bool is_noise;
};

struct amounts imbalance_amounts(const struct imbalance_report *table, const struct imbalance_row *row,
				 enum measure measure, enum side side);

/* Whether sampling alone could have changed the saving so much. */
bool imbalance_change_is_noise(struct amounts now, struct amounts before);

/* The first call writes the header. */
void imbalance_put_csv_row(struct imbalance_report *table, const struct imbalance_row *row,
			   enum measure measure, const char *name);

/* Adds the parts that are in imbalance_in_time.c. */
void imbalance_put_times(struct imbalance_report *table);

#endif
