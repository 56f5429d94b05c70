/* input_format.h - the contract between input_read() and the reader of one format.
 *
 * To add a format, write one file that defines a `const struct input_format`, and add its row to
 * INPUT_FORMATS in read/input.c. Another tool's format goes in read/import/, where folded_stacks.c is the
 * simplest example. Readers run in several threads at once, each with a profile of its own, so they keep no
 * static state. */
#ifndef ANALYSE_READ_COMMON_INPUT_FORMAT_H
#define ANALYSE_READ_COMMON_INPUT_FORMAT_H

#include "analyse/base/lines.h"
#include "analyse/read/common/read_options.h"

/* The first bytes of an input, after decompression. They are all that a format is recognised by. */
struct input_start {
	const char *bytes;
	size_t size;
	bool is_whole; /* the input has no more bytes than these */
	char *line; /* the first line that is neither empty nor a # comment, trimmed; "" if there is none */
};

/* One file or pipe that is being read. input_read() owns it. */
struct input {
	struct profile *profile;
	const struct read_options *options;
	const char *name; /* for messages */
	struct lines lines;

	/* A reader that fails stores only the cause in its error. From that and the members below,
	 * input_read() words the message, or the warning of --salvage. */
	const char *failed_at; /* such as "line 7"; NULL if the input is refused as a whole */
	const char *hint;      /* follows the cause; may be NULL */
	bool cannot_salvage;   /* the failure is not damage that leaves the part before it usable */
};

struct import;

struct input_format {
	const char *name; /* completes the phrase "read as" */
	bool (*recognises)(const struct input_start *start);

	/* A format sets one of these two. Both return 0 or -1. `read` works on the profile directly, while
	 * `import` adds stacks through import/import.h, which applies the read_options for it. */
	int (*read)(struct input *input, struct error *err);
	int (*import)(struct import *import, struct error *err);
	bool is_binary; /* `import` is given the whole input as bytes, in place of lines */
};

/* Fails if a stack of this depth, or any further stack, would pass the limits of a profile. */
static inline int input_check_stack(const struct profile *profile, uint64_t depth, struct error *err)
{
	if (depth > PROFILE_MAX_DEPTH)
		return profile_refuse_depth(err);
	if (profile->tree.nodes.count > PROFILE_MAX_NODES)
		return error_set(err, "more than %d distinct stacks", PROFILE_MAX_NODES);
	return 0;
}

/* Returns the index of the object of which only the path is known. NULL and "" give 0, for no object. */
static inline uint32_t input_object(struct profile *profile, const char *path)
{
	struct object object = profile->objects.items[0];

	object.path = strings_intern(profile->strings, path ?: "");
	return profile_object(profile, &object);
}

#endif
