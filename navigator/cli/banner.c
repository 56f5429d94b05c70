#include "navigator/cli/banner.h"

#include <limits.h>
#include <pwd.h>
#include <unistd.h>

static void write_url(FILE *out, const char *host, int port, const struct access *access)
{
	fprintf(out, "http://%s:%d/%s%s\n", host, port, access->token, access->token[0] ? "/" : "");
}

void banner_write(FILE *out, const struct options *options, const union address *address,
		  const struct access *access, bool is_following)
{
	char machine[HOST_NAME_MAX + 1] = "localhost";
	gethostname(machine, sizeof machine - 1);
	const struct passwd *user = getpwuid(geteuid());
	const struct address_text bound = address_host(address);
	const bool everywhere = address_is_wildcard(address);
	const int port = address_port(address);

	/* The URL has a numeric address, because "localhost" may first lead to another user's server on ::1.
	 */
	fputs("Serving the profile at ", out);
	write_url(out, everywhere ? machine : bound.text, port, access);

	const char *loopback = address->any.sa_family == AF_INET ? "127.0.0.1" : "[::1]";
	fprintf(out, "From another machine, run:  ssh -L %d:%s:%d %s%s%s\n", port,
		everywhere ? loopback : bound.text, port, user ? user->pw_name : "", user ? "@" : "",
		machine);
	fputs("           and open there:  ", out);
	write_url(out, "localhost", port, access);

	if (is_following)
		fputs("The job has not ended, so the pages follow its checkpoints.\n", out);
	if (access->token_reason)
		fprintf(out, "The address holds a token, because %s.\n", access->token_reason);
	fputs(access->token[0] ? "Whoever has the address can connect. " : "Only you can connect. ", out);
	if (options->idle_seconds)
		fprintf(out, "Stops on Ctrl-C, or after %lld s without a request.\n",
			(long long)options->idle_seconds);
	else
		fputs("Stops on Ctrl-C.\n", out);
}
