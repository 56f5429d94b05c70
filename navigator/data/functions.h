/* functions.h - the queries for functions and for the calls between them.
 * They run inside a transaction, and give 0, or -1 with a message that names the file. */
#ifndef NAVIGATOR_DATA_FUNCTIONS_H
#define NAVIGATOR_DATA_FUNCTIONS_H

#include <stdint.h>

#include "navigator/data/database.h"

/* Values are in the counter's periods. They can be negative in a comparison of two runs. */
struct cost {
	int64_t value, calls, paths;
};

struct function {
	int64_t rank;
	const char *name, *file;
	struct cost self, cumulative;
	/* For a caller or callee, what passes between it and the function asked about. */
	struct cost edge;
	/* Of the edge for a caller or callee, and otherwise of the cumulative value. */
	double percent;
};

/* The function and its strings last until this returns. */
typedef void function_fn(const struct function *function, void *context);

/* A part of a list, counted from its most expensive row. */
struct window {
	int64_t offset, limit;
};

enum function_order { ORDER_CUMULATIVE, ORDER_SELF };

/* Visits the functions whose names contain `search`, the most expensive first. "" matches all. */
int functions_list(struct database *db, enum function_order order, const char *search, struct window window,
		   function_fn *each, void *context, struct error *err);
int functions_count(struct database *db, const char *search, int64_t *count, struct error *err);

/* Visits the function of this rank, if there is one. */
int functions_find(struct database *db, int64_t rank, function_fn *each, void *context, struct error *err);

enum relation { RELATION_CALLERS, RELATION_CALLEES };

/* Visits callees with the most expensive first, and callers with the most expensive last. */
int functions_related(struct database *db, int64_t rank, enum relation relation, struct window window,
		      function_fn *each, void *context, struct error *err);
int functions_count_related(struct database *db, int64_t rank, enum relation relation, int64_t *count,
			    struct error *err);

#endif
