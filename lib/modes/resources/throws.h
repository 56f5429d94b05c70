/* throws.h - C++ exceptions, by stack and type. */
#ifndef LIB_MODES_RESOURCES_THROWS_H
#define LIB_MODES_RESOURCES_THROWS_H

#include <stdbool.h>

/* Finds the functions that the hooks stand in front of, in every process. */
void throws_hooks_start(bool is_wanted);

#endif
