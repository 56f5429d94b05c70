/* clients.h - finds on whose behalf a cost arose. The client of a node is its nearest caller that is the
 * program's own, and so is not part of the C, C++, Fortran or OpenMP runtime. */
#ifndef ANALYSE_TRANSFORM_CLIENTS_H
#define ANALYSE_TRANSFORM_CLIENTS_H

#include "analyse/model/view.h"

/* Whether the function is the program's own in that sense. It must have been given its name. */
bool clients_include(const struct function *function);

/* Returns, for free(), the function that is the client of each node, or 0. A recursive function is not its
 * own client. With `skips_mpi`, neither is anything inside an MPI library or called by one. */
uint32_t *clients_find(const struct view *view, bool skips_mpi);

#endif
