/* eh_frame.h - finds the bounds of a function from its unwind table, which a stripped binary still has. */
#ifndef ANALYSE_SYMBOLS_EH_FRAME_H
#define ANALYSE_SYMBOLS_EH_FRAME_H

#include "analyse/symbols/binary.h"

/* Gives the range of code, [*start, *end), of the .eh_frame entry that covers an ELF address. Returns false
 * if there is none or the binary is closed; *start and *end may have been changed even then. */
bool eh_frame_find_range(const struct binary *binary, uint64_t address, uint64_t *start, uint64_t *end);

#endif
