/* input_stamp.h - tells cheaply whether the dumps that a command line names have changed. */
#ifndef NAVIGATOR_CLI_INPUT_STAMP_H
#define NAVIGATOR_CLI_INPUT_STAMP_H

#include "analyse/base/array.h"
#include "analyse/base/strings.h"

/* Starts as all zeroes, but for the words and the pool. */
struct input_stamp {
	const char *const *words;
	uint32_t word_count;
	struct strings *strings;
	TABLE(const char *) folders; /* in which the dumps have been */
	uint64_t of_folders, of_files;
	bool has_checkpoint; /* one of the files is named as a checkpoint is */
	bool has_settled;    /* the last two looks found the folders the same */
};

/* Returns whether a dump has come, gone or been replaced since the last call. */
bool input_stamp_update(struct input_stamp *stamp);

#endif
