#include "navigator/server/access.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "navigator/base/number.h"
#include "navigator/server/owner.h"

int access_init(struct access *access, int listener, const union address *address, bool want_token,
		struct error *err)
{
	*access = (struct access){ 0 };
	if (!want_token) {
		if (!address_is_loopback(address))
			access->token_reason = "other machines can connect";
		else if (!owner_can_tell(listener))
			access->token_reason = "this system cannot tell which user connects";
		else
			return 0;
	}

	unsigned char random[ACCESS_TOKEN_BYTES];
	if (getrandom(random, sizeof random, 0) != sizeof random)
		return error_set(err, "cannot make a token: %s", strerror(errno));
	for (size_t i = 0; i < sizeof random; i++)
		snprintf(access->token + 2 * i, sizeof "ff", "%02x", random[i]);
	return 0;
}

bool access_is_stranger(const struct access *access, int connection)
{
	return !access->token[0] && !owner_is_peer(connection);
}

/* The token is the folder in the page's address, so relative links keep it. A cookie would also go to every
 * other port of the host, and so to other users' servers. The comparison takes the same time wherever the
 * token differs. */
static bool has_token(const struct access *access, const char *path)
{
	const size_t length = sizeof access->token - 1;
	const char *slash = strrchr(path, '/');
	if (!slash || (size_t)(slash - path) < length)
		return false;
	const char *folder = slash - length;
	volatile int difference = 0;
	for (size_t i = 0; i < length; i++)
		difference |= folder[i] ^ access->token[i];
	return difference == 0;
}

/* The Host header is checked because a web site can point its own name at 127.0.0.1, and so read pages
 * through the user's browser. Any port is accepted, since the near end of a tunnel may have any. */
static bool is_local_host(const char *host)
{
	const char *colon = strrchr(host, ':');
	int64_t port;
	const size_t length =
		colon && number_parse(colon + 1, UINT16_MAX, &port) ? (size_t)(colon - host) : strlen(host);
	struct address_text name;
	if (length >= sizeof name.text)
		return false;
	snprintf(name.text, sizeof name.text, "%.*s", (int)length, host);
	union address address;
	return address_parse(name.text, &address) && address_is_loopback(&address);
}

const char *access_refusal(const struct access *access, bool stranger, const char *host, const char *path)
{
	if (access->token[0])
		return has_token(access, path) ? NULL
					       : "The token is missing or wrong. Use the whole address that "
						 "ipp-navigator printed, with its final slash.";
	if (stranger)
		return "This ipp-navigator belongs to another user. If you started one too, it printed "
		       "another port. To share a profile, start it with --token.";
	if (host && !is_local_host(host))
		return "This ipp-navigator answers only to the name localhost. To reach it under another "
		       "name, start it with --token.";
	return NULL;
}
