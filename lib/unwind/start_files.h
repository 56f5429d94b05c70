/* start_files.h - recognises the functions that the toolchain's start files (crti.o, crtbegin.o and crtn.o)
 * put into every object: _init(), _fini(), frame_dummy(), __do_global_dtors_aux() and the two that those
 * call. They have no unwind tables and often no symbols, and samples do land in them, since they touch pages
 * for the first time. Signal-safe. */
#ifndef LIB_UNWIND_START_FILES_H
#define LIB_UNWIND_START_FILES_H

#include "lib/base/image.h"

/* Whether `address`, for which the object has no unwind rule, lies in one of those functions. */
bool start_files_cover(const struct image *image, uintptr_t address);

#endif
