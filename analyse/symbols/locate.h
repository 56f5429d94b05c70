/* locate.h - finds an object's ELF file and its debug file on disk, and rejects those of another build. */
#ifndef ANALYSE_SYMBOLS_LOCATE_H
#define ANALYSE_SYMBOLS_LOCATE_H

#include "analyse/symbols/binary.h"
#include "analyse/symbols/resolve.h"

/* True if the dump gives the object's build id, or its size and modification time. */
bool object_is_identified(const struct object *object);

/* Opens the object's file, for binary_close(). It tries the folders of --symbol-path and then the recorded
 * path. Returns NULL, or leaves the binary closed and returns a phrase, such as "is missing", about the
 * recorded path. For an object that is not identified, any ELF file of that name is accepted. */
const char *locate_binary(const struct object *object, const struct symbol_options *options,
			  struct strings *strings, struct binary *binary);

/* Opens the separate debug file, for binary_close(). It leaves `debug` closed if there is none, or if the
 * binary has its own DWARF. The binary may be closed; the dump's build id is used then. */
void locate_debug_file(const struct object *object, const struct binary *binary,
		       const struct symbol_options *options, struct strings *strings, struct binary *debug);

/* Returns the path, interned, as igprof shows it: a bare name is looked up in PATH, and symbolic links are
 * resolved. A path that leads nowhere is returned as it is. */
const char *locate_real_path(const char *path, struct strings *strings);

#endif
