/* dump_file.h - finds the file that a dump's name stands for. While a job runs, and after it was killed,
 * there is a checkpoint, out.part.gz, in place of out.gz or beside an older one. The results are interned. */
#ifndef ANALYSE_LOAD_DUMP_FILE_H
#define ANALYSE_LOAD_DUMP_FILE_H

#include "analyse/base/strings.h"

#define CHECKPOINT_SUFFIX ".part.gz"

static inline bool dump_file_is_checkpoint(const char *path)
{
	return string_ends(path, CHECKPOINT_SUFFIX);
}

/* Returns the name of the checkpoint of a dump, which may be a wildcard. */
const char *dump_file_checkpoint(const char *path, struct strings *strings);

/* Returns the name of the final dump of a checkpoint. That ends in .gz unless only a file without it is
 * there.
 */
const char *dump_file_final(const char *checkpoint, struct strings *strings);

/* Returns the file to read for this name. That is the checkpoint if the dump is absent or older, the final
 * dump if the name is that of a checkpoint that this has superseded, and otherwise the name itself. */
const char *dump_file_choose(const char *path, struct strings *strings);

#endif
