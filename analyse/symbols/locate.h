/* locate.h - finds the very files that were profiled, and never others. */
#ifndef ANALYSE_SYMBOLS_LOCATE_H
#define ANALYSE_SYMBOLS_LOCATE_H

#include "analyse/symbols/binary.h"
#include "analyse/symbols/resolve.h"

/* Whether the dump says enough to tell the object's file from another. */
bool object_is_identified(const struct object *object);

/* Opens the object's file, at its path or in a search folder. Returns NULL, or a phrase saying what is wrong
 * with the path. For an object that is not identified, any ELF file will do. */
const char *locate_binary(const struct object *object, const struct symbol_options *options,
			  struct strings *strings, struct binary *binary);

/* Opens the separate debug file, or leaves `debug` closed. The binary may be closed. */
void locate_debug_file(const struct object *object, const struct binary *binary,
		       const struct symbol_options *options, struct strings *strings, struct binary *debug);

/* The path as igprof shows it: a bare name is looked up in PATH, and symbolic links are resolved. */
const char *locate_real_path(const char *path, struct strings *strings);

#endif
