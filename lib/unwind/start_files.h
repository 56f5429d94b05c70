/* start_files.h - recognises the functions that the toolchain's start files (crti.o, crtbegin.o and crtn.o)
 * put into every object: _init(), _fini(), frame_dummy(), __do_global_dtors_aux() and the two that those
 * call. They have no unwind tables and often no symbols, and samples do land in them, since they touch pages
 * for the first time. Signal-safe. */
#ifndef LIB_UNWIND_START_FILES_H
#define LIB_UNWIND_START_FILES_H

#include "lib/base/image.h"

/* Whether `address`, for which the object has no unwind rule, lies in one of those functions. */
bool start_files_cover(const struct image *image, uintptr_t address);

/* On Arm only _init(), _fini() and the call_weak_fn() of _init() lack tables. If `address` lies in one of
 * them, this returns the bytes that the function has pushed by then, 0 or 16. Otherwise it returns -1. */
int start_files_arm_frame(const struct image *image, uintptr_t address);

#endif
