/* bodies.h - finds the stacks that lie in OpenMP's constructs. A construct is known by its body, the function
 * that the compiler has made of it. A dump lists the bodies' first addresses, and every stack inside a
 * construct has a frame of its body. */
#ifndef ANALYSE_OVERVIEW_BODIES_H
#define ANALYSE_OVERVIEW_BODIES_H

#include "analyse/model/profile.h"

struct body {
	uint64_t object, start;
	/* The members above are the key. */
	uint32_t frame; /* of its first address */
};

struct bodies {
	TABLE(struct body) functions; /* the first `count` are bodies */
	uint32_t count;
	uint32_t *of_frames; /* a body plus one, or 0 */
	uint32_t *
		innermost; /* by node: the innermost node from there outwards whose frame is a body's, or 0 */
};

void bodies_find(struct bodies *bodies, const struct profile *profile);
void bodies_free(struct bodies *bodies);

#endif
