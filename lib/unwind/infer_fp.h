/* infer_fp.h - finds the frame pointer of a blocked thread, which the kernel does not tell. Private to the
 * walk.
 */
#ifndef LIB_UNWIND_INFER_FP_H
#define LIB_UNWIND_INFER_FP_H

#include "lib/unwind/walk.h"

/* Returns the fp of a frame whose rule needs one, or 0. The stack is readable up to `limit`. */
uintptr_t infer_fp(const struct fresh_frame *frame, uintptr_t limit);

#endif
