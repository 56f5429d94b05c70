/* region_table.h - turns a tree of regions into the rows of a report, and those into text.
 * The library and the analyser both use it, so ipp_region_report() in a running program prints what
 * ipp-analyse would. Since it is linked into the library, it allocates nothing and is signal-safe. */
#ifndef LIB_COMMON_REGION_TABLE_H
#define LIB_COMMON_REGION_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Node 0 is the root, which is no region. A parent comes before its children. Siblings may have the same
 * name. */
struct region_node {
	const char *name, *groups; /* the groups may be null */
	uint32_t parent;
	uint64_t hits, self_ns, overhead_ns;
};

/* In the order of ipp.h's ipp_report_kind. */
enum region_layout { REGIONS_TREE, REGIONS_BY_SELF, REGIONS_BY_TOTAL, REGIONS_BY_HITS, REGIONS_GROUPS };

struct region_query {
	enum region_layout layout;
	const char *root; /* or null */
	double min_percent;
	uint64_t limit;       /* of rows; 0 for none */
	bool split_recursion; /* in the tree, a region that is directly inside itself gets another row */
};

struct region_span {
	uint64_t ns, overhead_ns;
};

struct region_row {
	const char *name; /* points into a node's strings, and is not terminated */
	uint32_t length, depth;
	uint64_t hits;
	struct region_span self, total;
};

/* A time is rough if it is less than the profiler's own cost that was subtracted from it. */
static inline bool region_span_is_rough(struct region_span span)
{
	return span.ns < span.overhead_ns;
}

/* Returns what the layout orders its rows by. */
static inline uint64_t region_row_weight(const struct region_row *row, enum region_layout layout)
{
	return layout == REGIONS_BY_HITS   ? row->hits
	       : layout == REGIONS_BY_SELF ? row->self.ns
					   : row->total.ns;
}

struct region_table {
	struct region_query query;
	struct region_row *rows; /* those to show, in order */
	uint32_t count, left_out;
	bool has_regions; /* false if the root has not been found */

	/* The total covers everything in query.root, or else in all outermost regions. The hits and the self
	 * time are those of these regions themselves. */
	struct region_row whole;
};

/* The caller gives region_table_make() as many zeroed bytes as region_table_bytes() asks for. The table's
 * rows live in that memory. */
size_t region_table_bytes(const struct region_node *nodes, uint32_t count);
struct region_table region_table_make(const struct region_node *nodes, uint32_t count,
				      const struct region_query *query, void *memory);

struct region_sink {
	void (*put)(void *context, const char *bytes, size_t length);
	void *context;
};

void region_table_print(const struct region_table *table, const struct region_sink *sink);

/* These serve other tables in the same style. They print its title, a time in its column, and a name with
 * each control character replaced by a question mark. */
enum { REGION_TIME_WIDTH = 10 };
void region_print_title(const struct region_query *query, const struct region_sink *sink);
void region_print_time(const struct region_sink *sink, uint64_t ns);
void region_print_name(const struct region_sink *sink, const char *name, size_t length);

#endif
