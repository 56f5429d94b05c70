/* owner.h - asks the kernel which user holds a TCP socket on this machine. */
#ifndef NAVIGATOR_SERVER_OWNER_H
#define NAVIGATOR_SERVER_OWNER_H

#include <stdbool.h>

/* Whether owner_is_peer() can work here, tried out on the listening socket. */
bool owner_can_tell(int listener);

/* Whether the far end of this connection is open on this machine and belongs to our own user.
 * In any doubt, false. */
bool owner_is_peer(int connection);

#endif
