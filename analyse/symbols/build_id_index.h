/* build_id_index.h - finds the files in the folders of --symbol-path by build id, whatever they are called.
 */
#ifndef ANALYSE_SYMBOLS_BUILD_ID_INDEX_H
#define ANALYSE_SYMBOLS_BUILD_ID_INDEX_H

#include "analyse/symbols/resolve.h"

struct indexed_file {
	const char *build_id, *path;
};

/* It starts as zeroes but for its first two members. The folders are read when they are first needed. */
struct build_id_index {
	const struct symbol_options *options;
	struct strings *strings;
	ARRAY(struct indexed_file) files;
	bool is_filled;
};

typedef ARRAY(const char *) path_list;

/* Returns, for array_free(), the paths that may hold a binary or a debug file of this build. They need not
 * exist, and the caller must check what they hold. The build id may be NULL. */
path_list build_id_index_find(struct build_id_index *index, const char *build_id);

void build_id_index_free(struct build_id_index *index);

/* True for two or more whole bytes in hexadecimal. No other text from a dump may be put into a path or a URL
 * as a build id. It may be given NULL. */
bool build_id_is_valid(const char *build_id);

#endif
