/* dwarf_lines.h - finds source lines and inlined functions in DWARF.
 * It uses libdw rather than libbfd. With DWARF 5, libbfd 2.40 gives some addresses the wrong file, and finds
 * none of the functions that clang inlined. */
#ifndef ANALYSE_SYMBOLS_DWARF_LINES_H
#define ANALYSE_SYMBOLS_DWARF_LINES_H

#include "analyse/model/profile.h"
#include "analyse/symbols/symbol_table.h"

/* A frame of the profile, and its address in the ELF file. */
struct frame_address {
	uint64_t address;
	uint32_t frame;
};

/* Gives the frames their source lines and inline parents from the ELF file at `path`. The addresses must be
 * in rising order. A frame that the file does not cover is left as it is, as are all if it has no DWARF. */
void dwarf_lines_find(struct profile *profile, const char *path, const struct symbol_table *symbols,
		      const struct frame_address *addresses, uint32_t count);

#endif
