/* Opens the socket that the server listens on. */
#include "navigator/server/server.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Returns the socket, or -1 with errno set. */
static int listen_on(union address *address)
{
	const int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -1;
	/* SO_REUSEADDR lets a restarted server have the same port at once, so that an open tunnel still leads
	 * to it. */
	const int reuse = 1;
	socklen_t size = sizeof *address;
	if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
	    bind(fd, &address->any, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
	    getsockname(fd, &address->any, &size) == 0)
		return fd;
	const int cause = errno;
	close(fd);
	errno = cause;
	return -1;
}

int listener_open(union address *address, bool or_next, struct error *err)
{
	for (;;) {
		const int fd = listen_on(address);
		if (fd >= 0)
			return fd;
		const int cause = errno;
		const uint16_t port = address_port(address);
		if (cause != EADDRINUSE || !or_next || port == UINT16_MAX)
			return error_set(err, "cannot listen on %s:%d: %s%s", address_host(address).text,
					 port, strerror(cause),
					 cause == EADDRINUSE ? "; without -p, a free port is chosen" : "");
		address_set_port(address, (uint16_t)(port + 1));
	}
}
