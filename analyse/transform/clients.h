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

/* Two different functions on the way from a node to the root that can be clients, the nearest first; 0 for
 * none. The root's is all zeroes. */
struct nearest_clients {
	uint32_t first, second;
	bool is_closed; /* nothing further in can be one */
};

/* One step of clients_find(): moves from a node to its child with this function, and returns the child's
 * client. `can_be` is what clients_include() says of the function. */
static inline uint32_t clients_step(struct nearest_clients *nearest, uint32_t function, bool can_be)
{
	const uint32_t client = nearest->first == function ? nearest->second : nearest->first;

	if (can_be && !nearest->is_closed)
		*nearest = (struct nearest_clients){ function, client, false };
	return client;
}

#endif
