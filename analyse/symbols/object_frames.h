/* object_frames.h - names the frames of one object from its ELF file and its debug file. The functions after
 * object_frames_resolve() are its steps. This is private to symbols/; other code calls symbols_resolve(). */
#ifndef ANALYSE_SYMBOLS_OBJECT_FRAMES_H
#define ANALYSE_SYMBOLS_OBJECT_FRAMES_H

#include "analyse/base/grouping.h"
#include "analyse/model/profile.h"
#include "analyse/symbols/binary.h"
#include "analyse/symbols/build_id_index.h"
#include "analyse/symbols/debuginfod.h"
#include "analyse/symbols/resolve.h"
#include "analyse/symbols/symbol_table.h"

/* The frames in one object and in its copies, which are the objects with the same build id. */
struct object_frames {
	struct profile *profile;
	const struct object *object;
	const uint32_t *frames; /* by rising address */
	uint32_t count;
	const uint32_t *originals;                        /* from profile_originals() */
	const struct grouping *copies, *stored_functions; /* the profile's, by their original object */
	struct build_id_index *index;
	struct debuginfod *servers;
	bool has_files; /* object_frames_resolve() has used the object's file or its debug file */

	/* These start as zeroes, and are valid only during object_frames_resolve(). */
	struct binary binary, debug; /* one of the two may be closed */
	struct symbol_table table;
	uint64_t base;           /* added to a frame's offset, it gives the ELF address */
	const char *refusals[4]; /* the first files that were found but not used, each with the reason */
	uint32_t refusal_count;
};

/* The pointer is valid until a frame is added to the profile. */
static inline struct frame *object_frames_at(const struct object_frames *group, uint32_t i)
{
	return &group->profile->frames.items[group->frames[i]];
}

static inline uint32_t object_frames_original(const struct object_frames *group)
{
	return (uint32_t)(group->object - group->profile->objects.items);
}

/* Opens the object's files, names the frames, and closes the files. Returns NULL, or a phrase such as
 * "is missing" that says why the object's file was not used. */
const char *object_frames_resolve(struct object_frames *group, const struct symbol_options *options);

/* Sets frame.jumper, where it can, in the frames that are still without a name after their symoff has been
 * found. It knows the code of x86-64 and AArch64. */
void jumpers_find(const struct object_frames *group);

/* Names, from the dumps' function facts, the frames that object_frames_resolve() has left without a name. */
void stored_functions_name(const struct object_frames *group, const struct symbol_options *options);

/* True if the file was accepted by its checksum alone, which covers only parts of a large file, and its table
 * has other functions where the dumps have theirs. The table's symbols must not have been renamed yet. */
bool stored_functions_contradict(const struct object_frames *group);

/* Returns a blank and a sentence on why the dumps lack some of the frames' names, or an empty text. */
const char *stored_functions_excuse(const struct object_frames *group);

/* For an object without a build id: whether the open binary has its size and its checksum or, if the dump
 * gives none, its modification time. */
bool content_matches(const struct object *object, const struct binary *binary);

/* For an open binary that content_matches() has accepted by a checksum of only some parts. Warns if its time
 * differs, since it may be a copy or another build. */
void content_note_doubt(const struct object_frames *group);

/* A frame of the profile, and its address in the ELF file. */
struct frame_address {
	uint64_t address;
	uint32_t frame;
};

/* Gives the frames their source lines and inline parents from the group's DWARF. The addresses must be
 * in rising order. A frame that it does not cover is left as it is. */
void dwarf_lines_find(struct object_frames *group, const struct frame_address *addresses);

/* Sets frame.program in the frames that are named MAIN__, if the DWARF has the program's own name. Call it
 * before dwarf_lines_find(), and with the same addresses. */
void fortran_program_find(struct object_frames *group, const struct frame_address *addresses);

/* True if the dump gives the object's build id, or its size and modification time. */
bool object_is_identified(const struct object *object);

/* Opens the file of the group's object, or of one of its copies, as group->binary. It tries the folders of
 * --symbol-path and then the recorded path, and takes the first of the least stripped. Returns NULL, or
 * leaves the binary closed and returns a phrase, such as "is missing", about the recorded path. For an object
 * that is not identified, any ELF file of that name is accepted. */
const char *locate_binary(struct object_frames *group, const struct object *object,
			  const struct symbol_options *options);

/* Opens group->binary under any name in the folders of --symbol-path, or else from a debuginfod server. */
bool locate_binary_by_build_id(struct object_frames *group);

/* Opens the separate debug file as group->debug, or else the binary's .gnu_debugdata. It leaves that closed
 * if there is none, or if the binary has its own DWARF. The binary may be closed; the dump's build id is used
 * then. If it finds no file, it warns of those that were refused. */
void debug_file_locate(struct object_frames *group, const struct symbol_options *options);

/* Returns the path of the file to which dwz has moved a part of the DWARF in `referrer`, or NULL. The name
 * and the build id are those in its .gnu_debugaltlink. */
const char *debug_file_locate_shared(const struct object_frames *group, const char *referrer,
				     const char *name, const char *build_id);

/* Adds to group->refusals. The reason is a phrase about the file, such as locate_other_build() returns. */
void locate_refuse(struct object_frames *group, const char *path, const char *reason);
const char *locate_other_build(const char *found_id, const char *wanted_id, struct strings *strings);

/* Returns the path, interned, as igprof shows it: a bare name is looked up in PATH, and symbolic links are
 * resolved. A path that leads nowhere is returned as it is. */
const char *locate_real_path(const char *path, struct strings *strings);

/* Returns the path that `name` has from the folder where the file at `path` really is. */
const char *locate_beside(const char *path, const char *name, struct strings *strings);

#endif
