/* heap_new.h - the hooks in front of operator new and operator delete. */
#ifndef LIB_PROFILERS_HEAP_NEW_H
#define LIB_PROFILERS_HEAP_NEW_H

/* Once, at the start, in every process that has the library. */
void heap_new_start(void);

#endif
