/* listener.h - opens the socket that the server listens on. */
#ifndef NAVIGATOR_SERVER_LISTENER_H
#define NAVIGATOR_SERVER_LISTENER_H

#include "analyse/base/error.h"
#include "navigator/server/address.h"

/* Returns a listening socket and updates the port in *address to the one it has, or returns -1 with a
 * message. Port 0 means any free one. With `or_next`, a busy port gives way to the next free one above it. */
int listener_open(union address *address, bool or_next, struct error *err);

#endif
