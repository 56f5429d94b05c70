/* ipp-profile.h - maps the spellings of the Shiny profiler and of ug4 onto ipp.h. See ipp(3).
 *
 * SPDX-License-Identifier: MIT; the text is in ipp.h. */
#ifndef IPP_PROFILE_H
#define IPP_PROFILE_H

#include "ipp.h"

/* These macros have no parameters, so that a region's name that is also a macro is not expanded. */
#define PROFILE_FUNC IPP_FUNC
#define PROFILE_FUNC_GROUP IPP_FUNC_GROUP
#define PROFILE_BEGIN IPP_BEGIN
#define PROFILE_BEGIN_GROUP IPP_BEGIN_GROUP
#define PROFILE_END IPP_END

#endif
