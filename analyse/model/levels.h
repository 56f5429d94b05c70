/* levels.h - how busy and how large a job was in each bin of its profile's axis.
 * Each function returns one number for each bin, for free(), or NULL if the profile does not tell. */
#ifndef ANALYSE_MODEL_LEVELS_H
#define ANALYSE_MODEL_LEVELS_H

#include "analyse/model/profile.h"

/* The nanoseconds for which threads ran on a CPU. The profile must have been loaded with times. */
double *levels_busy_ns(const struct profile *profile);

/* The most bytes that each process had, added up over the processes that were alive. No filter applies. */
double *levels_heap(const struct profile *profile);
double *levels_resident(const struct profile *profile);

#endif
