/* binary_facts.h - puts into a dump what makes it useful without its binaries: the names of the functions
 * that are not exported, and the checksums of files without a build id. What has been read is kept for later
 * dumps. The caller holds the dump lock and has called read_budget_begin(). Signal-safe. */
#ifndef LIB_DUMP_BINARY_FACTS_H
#define LIB_DUMP_BINARY_FACTS_H

#include "lib/loader/objects.h"

/* Adds the field `checksum` to the file's object fact, if it needs one and can be read. */
void binary_facts_put_checksum(struct object_file *file);

/* Notes that the dump has a frame without a name. `offset` and `function_offset` are those of its site. */
void binary_facts_want_name(struct object_file *file, uint64_t offset, uint32_t function_offset);

/* Writes the function facts for those frames, and a names-unread fact for each file that was not read, and
 * the warning of generated_names.h. It comes after the last tree. */
void binary_facts_put_functions(void);

/* Forgets everything in the child of a fork, which may have copied it in the middle of a change. */
void binary_facts_after_fork(void);

#endif
