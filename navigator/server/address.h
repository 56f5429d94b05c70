/* address.h - IPv4 and IPv6 socket addresses behind one type. */
#ifndef NAVIGATOR_SERVER_ADDRESS_H
#define NAVIGATOR_SERVER_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct address_text {
	char text[INET6_ADDRSTRLEN + sizeof "[]"];
};

/* Reads a numeric address, which may be in brackets, or "localhost". No name server is asked. */
bool address_parse(const char *text, union address *address);

/* Without the port, and with IPv6 in brackets, as URLs and ssh want it. */
struct address_text address_host(const union address *address);

uint16_t address_port(const union address *address);
void address_set_port(union address *address, uint16_t port);
bool address_is_loopback(const union address *address);
bool address_is_wildcard(const union address *address);

#endif
