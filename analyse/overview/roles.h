/* roles.h - tells what part each of a job's threads plays among the others of its process. */
#ifndef ANALYSE_OVERVIEW_ROLES_H
#define ANALYSE_OVERVIEW_ROLES_H

#include "analyse/overview/job.h"

/* Sets the lanes' is_opener and is_loner. It clears is_openmp in a process where other threads do nearly all
 * the work, as after one call of a library that uses OpenMP. The lanes must have their `running`. */
void roles_find(struct job *job);

#endif
