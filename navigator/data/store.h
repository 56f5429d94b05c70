/* store.h - a run and its baseline as they were when opened, and the slices that were last asked for.
 * Any thread may call these. Those that return int give 0, or -1 with a message. */
#ifndef NAVIGATOR_DATA_STORE_H
#define NAVIGATOR_DATA_STORE_H

#include "navigator/data/slice.h"

struct store_file {
	const char *path; /* NULL for no baseline */
	const char *name; /* for people */
	bool is_temporary;
};

struct store;

/* Returns NULL on failure, which includes a lack of memory. Do not call it within an attempt. */
struct store *store_open(const struct store_file files[SIDES], struct error *err);

/* A store counts its holders. It starts with one, and is freed when the last releases it. */
void store_hold(struct store *store);
void store_release(struct store *store);

/* Whether a file has been changed or replaced, so that a new store would show something else. */
bool store_is_stale(const struct store *store);

/* Says that newer data is being looked for. `trouble` is "", or why the last try failed, and must last as
 * long as pages are written. store_followed() returns it, or NULL for a store that is not followed. */
void store_set_followed(struct store *store, const char *trouble);
const char *store_followed(const struct store *store);

/* Returns NULL for SIDE_BASELINE if there is no baseline. */
const struct run *store_run(const struct store *store, enum side side);

/* Returns why the scope has no call tree, as a sentence, or NULL if it has one. */
const char *store_why_no_tree(const struct store *store, const struct scope *scope);

/* Returns why the scope's range has no figures, as a sentence, or NULL if it has them or is the whole run. */
const char *store_why_no_range(const struct store *store, const struct scope *scope, struct strings *strings);

/* Whether some label of the run or of its baseline has this value. */
bool store_has_value(const struct store *store, enum facet facet, const char *value);

/* What a page needs of a slice: its rows and edges, also its call tree, or only its holdings. */
enum slice_need { NEED_ROWS, NEED_TREE, NEED_HOLDINGS };

/* Returns NULL on failure. Ask for a range only if there is one, and for more than rows only if there is a
 * tree. The slice lasts until store_drop(). */
const struct slice *store_slice(struct store *store, const struct scope *scope, enum slice_need need,
				struct error *err);
void store_drop(struct store *store, const struct slice *slice);

/* Gives back the memory of the slices that no page is using. */
void store_free_slices(struct store *store);

/* Starts a thread that reads the main counter's call tree, so that its pages are ready when they are asked
 * for. */
void store_prepare(struct store *store);

#endif
