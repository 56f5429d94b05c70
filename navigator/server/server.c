#include "navigator/server/server.h"

#include <microhttpd.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "navigator/routes.h"

enum {
	MAX_REQUEST_BYTES = 32 * 1024,
	MAX_CONNECTIONS = 256,
	/* Other users get a few connections, to be told why they are refused, but cannot use up ours. */
	MAX_STRANGERS = 16,
	CONNECTION_IDLE_SECONDS = 60,
};

struct server {
	struct MHD_Daemon *daemon;
	struct access access;
	struct database *db;
	unsigned strangers;
	_Atomic int64_t last_request_ms;
};

static const struct header {
	const char *name, *value;
} safety_headers[] = {
	{ "Content-Security-Policy",
	  "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
	  "base-uri 'none'; frame-ancestors 'none'" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
	{ "Referrer-Policy", "no-referrer" },
	{ "X-Content-Type-Options", "nosniff" },
};

/* Its address is the context of a connection that is not a stranger's. */
static char welcome;

static int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Frees response->body. MHD_NO makes the library close the connection. */
static enum MHD_Result send_response(struct MHD_Connection *connection, struct response *response)
{
	struct html *body = &response->body;
	struct MHD_Response *reply = body->failed ? NULL
						  : MHD_create_response_from_buffer(body->size, body->bytes,
										    MHD_RESPMEM_MUST_FREE);
	if (!reply) {
		html_clear(body);
		return MHD_NO;
	}
	bool ready =
		MHD_add_response_header(reply, "Content-Type", response->content_type) &&
		MHD_add_response_header(reply, "Allow", "GET, HEAD") &&
		MHD_add_response_header(reply, "Cache-Control",
					response->cacheable ? "private, max-age=3600" : "private, no-cache");
	for (size_t i = 0; ready && i < sizeof safety_headers / sizeof *safety_headers; i++)
		ready = MHD_add_response_header(reply, safety_headers[i].name, safety_headers[i].value);
	const enum MHD_Result result =
		ready ? MHD_queue_response(connection, response->status, reply) : MHD_NO;
	MHD_destroy_response(reply);
	return result;
}

/* A refusal is plain text, and tells nothing about the profile. */
static enum MHD_Result refuse(struct MHD_Connection *connection, enum http_status status, const char *reason)
{
	struct response response = { .status = status, .content_type = "text/plain; charset=utf-8" };
	html_trusted(&response.body, reason, strlen(reason));
	html_printf(&response.body, "\n");
	return send_response(connection, &response);
}

static const char *header_value(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static const char *query_value(void *connection, const char *key)
{
	return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, key);
}

/* Refuses the request if need be, before any body is read; the library then closes the connection. */
static enum MHD_Result screen(const struct server *server, struct MHD_Connection *connection,
			      const char *path, const char *method)
{
	const bool stranger =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context !=
		&welcome;
	const char *refusal =
		access_refusal(&server->access, stranger, header_value(connection, "Host"), path);
	if (refusal)
		return refuse(connection, HTTP_FORBIDDEN, refusal);
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return refuse(connection, HTTP_BAD_METHOD, "Only GET and HEAD are supported.");
	const char *length = header_value(connection, "Content-Length");
	if ((length && strcmp(length, "0") != 0) || header_value(connection, "Transfer-Encoding"))
		return refuse(connection, HTTP_TOO_LARGE, "A request may not have a body.");
	return MHD_YES;
}

/* The library calls this after the headers and, unless that call answered, again at the request's end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version __attribute__((unused)),
				  const char *body __attribute__((unused)),
				  size_t *body_size __attribute__((unused)), void **screened)
{
	struct server *server = context;
	if (!*screened) {
		*screened = server;
		return screen(server, connection, path, method);
	}
	server->last_request_ms = now_ms();
	const struct request request = { .name = basename(path),
					 .parameter = query_value,
					 .source = connection };
	struct response response;
	routes_respond(server->db, &request, &response);
	return send_response(connection, &response);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **connection_context,
			  enum MHD_ConnectionNotificationCode event)
{
	struct server *server = context;
	if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
		if (*connection_context != &welcome)
			server->strangers--;
		return;
	}
	const int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	if (!access_is_stranger(&server->access, fd))
		*connection_context = &welcome;
	else if (++server->strangers > MAX_STRANGERS)
		shutdown(fd, SHUT_RDWR);
}

struct server *server_start(int listener, const struct access *access, struct database *db, struct error *err)
{
	struct server *server = malloc(sizeof *server);
	if (!server) {
		error_set(err, "out of memory");
		return NULL;
	}
	*server = (struct server){ .access = *access, .db = db, .last_request_ms = now_ms() };
	/* clang-format off */
	server->daemon = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, server,
		MHD_OPTION_LISTEN_SOCKET, listener,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_REQUEST_BYTES,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)CONNECTION_IDLE_SECONDS,
		MHD_OPTION_END);
	/* clang-format on */
	if (!server->daemon) {
		error_set(err, "cannot start the HTTP server: %m");
		free(server);
		return NULL;
	}
	return server;
}

int64_t server_idle_ms(const struct server *server)
{
	return now_ms() - server->last_request_ms;
}

void server_stop(struct server *server)
{
	MHD_stop_daemon(server->daemon);
	free(server);
}
