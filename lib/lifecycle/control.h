/* control.h - the library's side of ipp.h, and igprof's one public function. */
#ifndef LIB_LIFECYCLE_CONTROL_H
#define LIB_LIFECYCLE_CONTROL_H

#include "lib/base/base.h"
#include "lib/ipp.h"

/* The table of functions that ipp.h fetches with confstr(). Profilers fill in their members in
 * prepare(). */
extern HIDDEN struct ipp_interface control_interface;

#endif
