/* server.h - answers HTTP requests, one at a time, on a thread of its own. */
#ifndef NAVIGATOR_SERVER_SERVER_H
#define NAVIGATOR_SERVER_SERVER_H

#include "navigator/data/database.h"
#include "navigator/server/access.h"

struct server;

/* Takes over the listening socket, and has the database to itself until server_stop().
 * The thread inherits the caller's signal mask. Returns NULL with a message on failure. */
struct server *server_start(int listener, const struct access *access, struct database *db,
			    struct error *err);

/* The time since the start or the last request that was admitted. Any thread may ask. */
int64_t server_idle_ms(const struct server *server);

/* Waits for a page that is being written, closes every socket and frees the server. */
void server_stop(struct server *server);

#endif
