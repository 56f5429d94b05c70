#include "navigator/server/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

bool address_parse(const char *text, union address *address)
{
	memset(address, 0, sizeof *address);
	address->any.sa_family = AF_INET;
	if (inet_pton(AF_INET, strcasecmp(text, "localhost") == 0 ? "127.0.0.1" : text,
		      &address->v4.sin_addr) == 1)
		return true;

	char bare[INET6_ADDRSTRLEN];
	const size_t length = strlen(text);
	if (length > 2 && length - 2 < sizeof bare && text[0] == '[' && text[length - 1] == ']') {
		snprintf(bare, sizeof bare, "%.*s", (int)length - 2, text + 1);
		text = bare;
	}
	address->any.sa_family = AF_INET6;
	return inet_pton(AF_INET6, text, &address->v6.sin6_addr) == 1;
}

static bool is_v4(const union address *address)
{
	return address->any.sa_family == AF_INET;
}

struct address_text address_host(const union address *address)
{
	struct address_text host;
	char bare[INET6_ADDRSTRLEN];
	if (is_v4(address))
		inet_ntop(AF_INET, &address->v4.sin_addr, host.text, sizeof host.text);
	else
		snprintf(host.text, sizeof host.text, "[%s]",
			 inet_ntop(AF_INET6, &address->v6.sin6_addr, bare, sizeof bare));
	return host;
}

uint16_t address_port(const union address *address)
{
	return ntohs(is_v4(address) ? address->v4.sin_port : address->v6.sin6_port);
}

void address_set_port(union address *address, uint16_t port)
{
	*(is_v4(address) ? &address->v4.sin_port : &address->v6.sin6_port) = htons(port);
}

bool address_is_loopback(const union address *address)
{
	if (is_v4(address))
		return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

bool address_is_wildcard(const union address *address)
{
	if (is_v4(address))
		return address->v4.sin_addr.s_addr == htonl(INADDR_ANY);
	return IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}
