/* ranking.h - the functions of one counter in order of cost, and the calls between them.
 * Fill a zeroed one with rows and edges, then finish it; from there on any thread may read it. */
#ifndef NAVIGATOR_DATA_RANKING_H
#define NAVIGATOR_DATA_RANKING_H

#include "analyse/model/view.h"

/* Values are in the counter's periods. `before` is the baseline's value, or 0. */
struct measure {
	int64_t value, before, calls, paths;
};

enum direction { TO_CALLEES, TO_CALLERS, DIRECTIONS };

struct edge {
	uint32_t from, to; /* rows */
	struct measure cost;
	double percent;
};

struct row {
	const char *name, *file;
	int64_t rank;
	uint32_t function; /* its id in ipp_functions, less 1 */
	struct measure self, total;
	double percent;
	/* What names it in an address, in this run and the next. The last two are NULL without namesakes. */
	const char *key, *key_file, *key_nth;
	uint64_t hash;
	const struct edge *edges[DIRECTIONS]; /* the largest first */
	uint32_t edge_counts[DIRECTIONS];
};

struct ranking {
	struct counter counter;
	struct measure total;
	bool compared;                /* with a baseline; the order is then by the size of the change */
	bool relative;                /* percentages are of a baseline that only ipp-analyse saw */
	bool is_flat;                 /* calls, paths and edges were not kept */
	double sample_weights[SIDES]; /* as in a view */
	ARRAY(struct row) rows;       /* by rank */
	ARRAY(struct edge) edges[DIRECTIONS];
	uint32_t *by_self, *by_hash;
};

/* Orders rows and edges. With `keep_ranks`, the rows' own ranks decide; otherwise they are given here. */
void ranking_finish(struct ranking *ranking, bool keep_ranks, struct strings *strings);
void ranking_free(struct ranking *ranking);

/* These return NULL if there is no such row. The key may be a whole name; `file` and `nth` may be NULL. */
const struct row *ranking_find(const struct ranking *ranking, const char *key, const char *file,
			       const char *nth);
const struct row *ranking_find_rank(const struct ranking *ranking, int64_t rank);

/* The row of a function that is known from another table of the same database, or NULL. */
const struct row *ranking_find_function(const struct ranking *ranking, const char *name, uint32_t function);

/* A value as a percentage of the total. */
double ranking_percent(const struct ranking *ranking, int64_t value);

/* Whether sampling alone can explain the change. */
bool ranking_is_noise(const struct ranking *ranking, int64_t value, int64_t before);

/* What lists are ordered by: the magnitude of the change, which without a baseline is that of the value. */
static inline uint64_t change_size(int64_t value, int64_t before)
{
	return value > before ? (uint64_t)value - (uint64_t)before : (uint64_t)before - (uint64_t)value;
}

static inline uint64_t measure_size(struct measure measure)
{
	return change_size(measure.value, measure.before);
}

#endif
