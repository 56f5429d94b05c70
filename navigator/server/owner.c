/* SO_PEERCRED does not work for TCP, and /proc/net/tcp lists every socket of a busy machine and may skip
 * some while they change. The sock_diag interface looks up exactly one. */
#include "navigator/server/owner.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "navigator/server/address.h"

/* Inside a user namespace, every user that has no id there is reported as this one. */
enum { OVERFLOW_UID = 65534 };

static void copy_host(uint32_t *words, const union address *address)
{
	if (address->any.sa_family == AF_INET)
		memcpy(words, &address->v4.sin_addr, sizeof address->v4.sin_addr);
	else
		memcpy(words, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
}

/* Whether our user holds the socket that is bound to `near` and connected to `far`. */
static bool is_ours(const union address *near, const union address *far)
{
	struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} question = {
		.header = { .nlmsg_len = sizeof question, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST },
		.body = {
			.sdiag_family = (uint8_t)near->any.sa_family,
			.sdiag_protocol = IPPROTO_TCP,
			.id.idiag_sport = htons(address_port(near)),
			.id.idiag_dport = htons(address_port(far)),
			.id.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE },
		},
	};
	copy_host(question.body.id.idiag_src, near);
	copy_host(question.body.id.idiag_dst, far);

	struct {
		struct nlmsghdr header;
		struct inet_diag_msg body;
	} answer;
	const int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	if (fd < 0)
		return false;
	/* The kernel answers during the send. The attributes that follow its answer are cut off. */
	const bool answered = send(fd, &question, sizeof question, 0) == sizeof question &&
			      recv(fd, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer;
	close(fd);

	/* If no connection matches, the kernel answers with a listening socket, whose far port differs. It
	 * shows a closed socket as root's, with inode 0. */
	return answered && answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
	       answer.body.id.idiag_dport == question.body.id.idiag_dport && answer.body.idiag_inode != 0 &&
	       answer.body.idiag_uid == geteuid();
}

static bool local_address(int fd, union address *address)
{
	socklen_t size = sizeof *address;
	return getsockname(fd, &address->any, &size) == 0;
}

bool owner_can_tell(int listener)
{
	union address own = { .v6 = { 0 } };
	if (geteuid() == OVERFLOW_UID || !local_address(listener, &own))
		return false;
	const union address nobody = { .v6.sin6_family = own.any.sa_family };
	return is_ours(&own, &nobody);
}

bool owner_is_peer(int connection)
{
	union address own = { .v6 = { 0 } }, peer = own;
	socklen_t size = sizeof peer;
	return local_address(connection, &own) && getpeername(connection, &peer.any, &size) == 0 &&
	       is_ours(&peer, &own);
}
