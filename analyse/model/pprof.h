/* pprof.h - what the reader and the writer of profile.proto share: its field numbers, and its names for
 * things. */
#ifndef ANALYSE_MODEL_PPROF_H
#define ANALYSE_MODEL_PPROF_H

enum {
	PPROF_SAMPLE_TYPE = 1,
	PPROF_SAMPLE = 2,
	PPROF_MAPPING = 3,
	PPROF_LOCATION = 4,
	PPROF_FUNCTION = 5,
	PPROF_STRING = 6,
	PPROF_DROP_FRAMES = 7,
	PPROF_KEEP_FRAMES = 8,
	PPROF_DURATION_NANOS = 10,
	PPROF_PERIOD_TYPE = 11,
	PPROF_PERIOD = 12,
	PPROF_COMMENT = 13,
	PPROF_DEFAULT_TYPE = 14,
	PPROF_FIELDS
};
enum { TYPE_NAME = 1, TYPE_UNIT, TYPE_FIELDS };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_FIELDS };
enum {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_OFFSET,
	MAPPING_FILE,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_FIELDS
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE, LOCATION_FIELDS };
enum { LINE_FUNCTION = 1, LINE_NUMBER, LINE_FIELDS };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_FIELDS };

/* A comment that starts so is one of ipp's notes. */
#define PPROF_NOTE "Note: "

/* A counter becomes two sample types, one for its counts and one for its values. Unless pprof_names has a row
 * for it, they are called NAME_count and NAME. */
#define PPROF_COUNT_SUFFIX "_count"

static const struct pprof_name {
	const char *counter, *count, *value;
} pprof_names[] = {
	{ "PERF_TICKS", "samples", "cpu" },
	{ "MEM_TOTAL", "alloc_objects", "alloc_space" },
	{ "MEM_LIVE", "inuse_objects", "inuse_space" },
};

#endif
