/* kernel_names.h - the kernel's functions, from /proc/kallsyms. Signal-safe. */
#ifndef LIB_MODES_TIME_KERNEL_NAMES_H
#define LIB_MODES_TIME_KERNEL_NAMES_H

#include "lib/base/base.h"

/* The first call reads the file, which takes 50 to 100 ms. Other threads find no sites meanwhile. Returns
 * false if the file has turned out to be unreadable, or to hide the addresses. */
bool kernel_names_load(void);

/* The named site of the function that holds `address`, or 0. */
uint32_t kernel_names_site(uint64_t address);

/* How far the loading has got, which --io must not take for the program's reading. */
extern HIDDEN _Atomic uint64_t kernel_names_bytes_read;

#endif
