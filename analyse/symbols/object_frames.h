/* object_frames.h - names the frames of one object from its ELF file and its debug file. It is private to
 * symbols/; other code calls symbols_resolve(). */
#ifndef ANALYSE_SYMBOLS_OBJECT_FRAMES_H
#define ANALYSE_SYMBOLS_OBJECT_FRAMES_H

#include "analyse/symbols/resolve.h"
#include "analyse/symbols/symbol_table.h"

/* The frames in one object and in its copies, which are the objects with the same build id. */
struct object_frames {
	struct profile *profile;
	const struct object *object;
	const uint32_t *frames; /* by rising address */
	uint32_t count;
	const uint32_t *originals; /* from profile_originals() */

	/* These start as zeroes, and are valid only during object_frames_resolve(). */
	struct binary binary, debug; /* one of the two may be closed */
	struct symbol_table table;
	uint64_t base; /* added to a frame's offset, it gives the ELF address */
};

/* The pointer is valid until a frame is added to the profile. */
static inline struct frame *object_frames_at(const struct object_frames *group, uint32_t i)
{
	return &group->profile->frames.items[group->frames[i]];
}

/* Opens the object's files, names the frames, and closes the files. Returns NULL, or a phrase such as
 * "is missing" that says why the object's file was not used. */
const char *object_frames_resolve(struct object_frames *group, const struct symbol_options *options);

#endif
