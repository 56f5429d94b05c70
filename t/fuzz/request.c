/* request.c - libFuzzer's target for the navigator's requests.
 * The whole navigator runs in a thread of this process, on a free port of loopback, and serves a database
 * that lies beside the program: with FUZZ_TIMED, one that has a time axis. FUZZ_DATABASE names any other. An
 * input's first line is the address of a page, and its other lines are headers. */
#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int navigator_main(int argc, char *argv[]);
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct sockaddr_in server = { .sin_family = AF_INET };

static void require(bool holds, const char *complaint)
{
	if (!holds) {
		fprintf(stderr, "%s\n", complaint);
		abort();
	}
}

static void *run_navigator(void *unused)
{
	char database[PATH_MAX];

	snprintf(database, sizeof(database), "%.*s%s.db",
		 (int)(program_invocation_short_name - program_invocation_name), program_invocation_name,
		 getenv("FUZZ_TIMED") ? "timed" : "request");
	navigator_main(4,
		       (char *[]){ "ipp-navigator", "-p", "0", getenv("FUZZ_DATABASE") ?: database, NULL });
	require(false, "the navigator has stopped");
	return unused;
}

/* A failure is left to the reading of the answer, since the server may refuse a request before its end. */
static void put(int fd, const void *bytes, size_t size)
{
	send(fd, bytes, size, MSG_NOSIGNAL | MSG_MORE);
}

static void send_request(int fd, const uint8_t *data, size_t size)
{
	static const char start[] = "GET /", middle[] = " HTTP/1.1\r\nConnection: close",
			  end[] = "\r\nHost: localhost\r\n\r\n";
	const uint8_t *line_end = memchr(data, '\n', size);
	const size_t address_size = line_end ? (size_t)(line_end - data) : size;
	const bool ends_in_newline = line_end && data[size - 1] == '\n';

	put(fd, start, strlen(start));
	put(fd, data, address_size);
	put(fd, middle, strlen(middle));
	put(fd, data + address_size, size - address_size - ends_in_newline);
	put(fd, end, strlen(end));
	shutdown(fd, SHUT_WR);
}

/* Returns the status of the answer to a request, or 0 if there is no answer. */
static long ask(const uint8_t *data, size_t size)
{
	static const char version[] = "HTTP/1.";
	const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	char status[sizeof("HTTP/1.1 200")] = "", rest[1 << 16];

	require(fd >= 0 && connect(fd, (const struct sockaddr *)&server, sizeof(server)) == 0,
		"cannot connect");
	send_request(fd, data, size);
	if (recv(fd, status, sizeof(status) - 1, MSG_WAITALL) > 0)
		require(!strncmp(status, version, strlen(version)), status);
	while (recv(fd, rest, sizeof(rest), 0) > 0)
		continue;
	close(fd);
	return strtol(status + strlen("HTTP/1.1"), NULL, 10);
}

/* Starts the navigator, and reads its port from the end of the first line that it prints. */
int LLVMFuzzerInitialize(int *argc __attribute__((unused)), char ***argv __attribute__((unused)))
{
	int ends[2];
	pthread_t thread;
	char banner[PIPE_BUF] = "";

	/* Without a PATH, the graph page does not spend the fuzzer's time in Graphviz. */
	require(setenv("PATH", "/nonexistent", 1) == 0 && pipe(ends) == 0 &&
			dup2(ends[1], STDOUT_FILENO) >= 0 &&
			pthread_create(&thread, NULL, run_navigator, NULL) == 0 &&
			read(ends[0], banner, sizeof(banner) - 1) > 0,
		"cannot start the navigator");
	const char *address = strstr(banner, "http://127.0.0.1:");

	require(address, "the navigator has printed no address");
	server.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	server.sin_port = htons((uint16_t)strtoul(address + strlen("http://127.0.0.1:"), NULL, 10));
	require(ask((const uint8_t *)"cumulative", strlen("cumulative")) == 200,
		"the navigator serves no page");
	return 0;
}

/* A malformed request may get no answer. The database is sound, so no request may get the status 500. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	require(ask(data, size) != 500, "the answer has the status 500");
	return 0;
}
