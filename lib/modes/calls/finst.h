/* finst.h - lets -finst follow longjmp(), which skips the exits of the functions that it leaves.
 * Both are for the calling thread, are signal-safe, and do nothing without -finst. */
#ifndef LIB_MODES_CALLS_FINST_H
#define LIB_MODES_CALLS_FINST_H

#include <stdint.h>

/* At setjmp(): stands for the functions that are open. */
uint64_t finst_mark(void);

/* At longjmp(): ends those that were opened since. */
void finst_jump(uint64_t mark);

#endif
