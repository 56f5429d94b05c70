/* keys.h - what --by can tell costs apart by: parts of a frame, and labels. */
#ifndef ANALYSE_TRANSFORM_KEYS_H
#define ANALYSE_TRANSFORM_KEYS_H

#include "analyse/model/view.h"

enum key {
	KEY_FUNCTION,
	KEY_LINE,
	KEY_FILE,
	KEY_OBJECT,
	KEY_THREAD,
	KEY_PROCESS,
	KEY_RANK,
	KEY_REGION,
	KEY_STATE,
	KEY_HOST,
	KEY_PATH,
	KEYS
};

extern const char *const key_names[KEYS];

/* All zeroes means by function. */
struct keys {
	enum key order[KEYS];
	unsigned count;
};

/* Adds the keys of "KEY[,KEY]". */
int keys_parse(struct keys *keys, const char *text, struct error *err);

bool keys_have(const struct keys *keys, enum key key);
bool keys_need_lines(const struct keys *keys);
bool keys_need_labels(const struct keys *keys);

/* Returns those of the keys that are labels or, if `labels` is false, those that are parts of a frame. */
struct keys keys_select(const struct keys *keys, bool labels);

/* Returns, for free(), one function for each of the profile's sets of labels, to stand outermost in its
 * stacks. The function's group holds the labels that the keys name. When comparing, process and thread ids
 * are left out, since they differ from run to run. */
uint32_t *keys_group_functions(const struct keys *keys, struct view *view, const struct profile *profile,
			       bool comparing);

/* Returns, for free(), such a function for each of the profile's rank_blocks. */
uint32_t *keys_group_blocks(const struct keys *keys, struct view *view, const struct profile *profile);

/* Joins the functions that the keys do not tell apart. With `as_rows`, each also takes the group of its
 * stack, and keys that are all labels leave only the groups. */
void keys_regroup(const struct keys *keys, struct view *view, bool as_rows);

/* Adds to each function's name the other keys of its frame. */
void keys_extend_names(const struct keys *keys, struct view *view);

/* Returns the value of one key for a function that has been given its name, or "?" if it is unknown. */
const char *key_text(enum key key, const struct view *view, const struct function *function);

#endif
