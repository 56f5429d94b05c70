/* access.h - decides who may see the profile: either whoever knows a token, or our own user on this
 * machine. A struct access does not change after access_init(), so any thread may use it. */
#ifndef NAVIGATOR_SERVER_ACCESS_H
#define NAVIGATOR_SERVER_ACCESS_H

#include "analyse/base/error.h"
#include "navigator/server/address.h"

enum { ACCESS_TOKEN_BYTES = 16 };

struct access {
	char token[2 * ACCESS_TOKEN_BYTES + 1]; /* "" when the owner of a connection decides */
	const char *token_reason;               /* why a token is needed, if the user did not ask for one */
};

/* Makes a token if one is wanted, or if the listener is not safe without. Returns 0, or -1 with a message. */
int access_init(struct access *access, int listener, const union address *address, bool want_token,
		struct error *err);

/* Whether the connection comes from another user, so that all its requests will be refused. Ask once, when it
 * is accepted. */
bool access_is_stranger(const struct access *access, int connection);

/* Returns NULL to admit a request, or else a sentence for its sender. `host` is the header, or NULL. */
const char *access_refusal(const struct access *access, bool stranger, const char *host, const char *path);

#endif
