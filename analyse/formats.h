/* formats.h - the table of reports. driver/format.h says how to add one. */
#ifndef ANALYSE_FORMATS_H
#define ANALYSE_FORMATS_H

#include "analyse/driver/format.h"

/* In the order of --help. The first is the default. */
#define FORMATS(ROW)              \
	ROW(text_format)          \
	ROW(overview_format)      \
	ROW(summary_format)       \
	ROW(timeline_format)      \
	ROW(thread_stacks_format) \
	ROW(flat_format)          \
	ROW(list_format)          \
	ROW(call_graph_format)    \
	ROW(flame_format)         \
	ROW(prompt_format)        \
	ROW(sql_format)           \
	ROW(db_format)            \
	ROW(json_format)          \
	ROW(tree_format)          \
	ROW(top_format)           \
	ROW(leaks_format)         \
	ROW(imbalance_format)     \
	ROW(messages_format)      \
	ROW(files_format)         \
	ROW(regions_format)       \
	ROW(groups_format)        \
	ROW(trace_format)         \
	ROW(folded_format)        \
	ROW(pprof_format)         \
	ROW(callgrind_format)     \
	ROW(merged_format)

#define DECLARE_FORMAT(name) extern const struct format name;
FORMATS(DECLARE_FORMAT)

#define FORMAT_ADDRESS(name) &(name),
static const struct format *const formats[] = { FORMATS(FORMAT_ADDRESS) NULL };

#endif
