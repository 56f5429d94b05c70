/* jumpers.h - finds a clue to the identity of an unnamed function: a short, named function that jumps to it.
 * Such a "jumper" only sets arguments and makes a tail call, so it is itself in no stack. */
#ifndef ANALYSE_SYMBOLS_JUMPERS_H
#define ANALYSE_SYMBOLS_JUMPERS_H

#include "analyse/symbols/object_frames.h"

/* Sets frame.jumper, where it can, in the frames that are still without a name after their symoff has been
 * found. It knows the code of x86-64 and AArch64. */
void jumpers_find(const struct object_frames *group);

#endif
