/* kernel_names.h - the kernel's functions, from /proc/kallsyms. Signal-safe. */
#ifndef LIB_MODES_TIME_KERNEL_NAMES_H
#define LIB_MODES_TIME_KERNEL_NAMES_H

#include "lib/base/base.h"

/* The first call reads them, which takes some 50 ms. Other threads find no sites meanwhile. Returns false
 * if the addresses have turned out to be secret. */
bool kernel_names_load(void);

/* The named site of the function that holds `address`, or 0. */
uint32_t kernel_names_site(uint64_t address);

#endif
