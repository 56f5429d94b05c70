/* server.h - answers HTTP requests, each connection on a thread of its own. */
#ifndef NAVIGATOR_SERVER_SERVER_H
#define NAVIGATOR_SERVER_SERVER_H

#include "navigator/data/store.h"
#include "navigator/server/access.h"

/* Returns a listening socket and updates the port in *address to the one it has, or returns -1 with a
 * message. Port 0 means any free one. With `or_next`, a busy port gives way to the next free one above it. */
int listener_open(union address *address, bool or_next, struct error *err);

struct server;

/* Takes over the listening socket and the store, which it opens anew from `files` when one of them changes.
 * Its threads inherit the caller's signal mask. Returns NULL with a message on failure. */
struct server *server_start(int listener, const struct access *access, struct store *store,
			    const struct store_file files[SIDES], struct error *err);

/* Takes over a newer store. The pages that are being written finish with the old one. */
void server_replace_store(struct server *server, struct store *store);

/* Makes room for a newer store; see store_free_slices(). */
void server_free_slices(struct server *server);

/* Has the pages say why a followed job has no newer data. The message must outlive the server. */
void server_set_trouble(struct server *server, const char *message);

/* The time since the start or the last request that was admitted. Any thread may ask. */
int64_t server_idle_ms(const struct server *server);

/* Waits for the pages that are being written, closes every socket and frees the server. */
void server_stop(struct server *server);

#endif
