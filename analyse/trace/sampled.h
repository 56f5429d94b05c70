/* sampled.h - --trace json for a run that has no trace, drawn from the time axis of its dumps. */
#ifndef ANALYSE_TRACE_SAMPLED_H
#define ANALYSE_TRACE_SAMPLED_H

#include "analyse/driver/format.h"

/* No option chooses it; trace.c turns to it when the inputs have no trace. */
extern const struct format sampled_trace_format;

#endif
