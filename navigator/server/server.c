#include "navigator/server/server.h"

#include <microhttpd.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "navigator/pages/routes.h"
#include "navigator/server/http_headers.h"

enum {
	/* libmicrohttpd 0.9.59 reads a request into half of this, and adds 1 KiB at a time. An odd number of
	 * KiB leaves it room to say that a request is too long. */
	CONNECTION_BYTES = 33 * 1024,
	MAX_CONNECTIONS = 256,
	/* Other users get a few connections, to be told why they are refused, but cannot use up ours. */
	MAX_STRANGERS = 16,
	CONNECTION_IDLE_SECONDS = 60,
	LANES = ATTEMPT_PATIENT + 1, /* quick and patient pages have turns of their own */
	PAGES_AT_ONCE = 4,           /* in each lane */
	/* The overview demangles, for which analyse/base/demangle.c needs up to 4 MiB. */
	STACK_BYTES = 5 << 20,
};

_Static_assert(DATABASE_CONNECTIONS > LANES * PAGES_AT_ONCE,
	       "each page, and store_prepare(), needs a connection");

/* MHD_YES or MHD_NO. This is an int before libmicrohttpd 0.9.71, and an enum since. */
typedef typeof(MHD_queue_response(NULL, 0, NULL)) mhd_result;

struct server {
	struct MHD_Daemon *daemon;
	struct access access;
	const struct store_file *files;
	pthread_mutex_t lock; /* guards `store` */
	struct store *store;
	sem_t turns[LANES]; /* they limit how many pages are written at once, and so their memory */
	atomic_uint strangers;
	_Atomic int64_t last_request_ms;
};

/* A connection that is not a stranger's has the address of this variable as its context. */
static char welcome;

static int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool add_header(void *reply, const char *name, const char *value)
{
	return MHD_add_response_header(reply, name, value);
}

/* Frees response->body. MHD_NO makes the library close the connection. */
static mhd_result send_response(struct MHD_Connection *connection, struct response *response,
				bool is_compressed)
{
	struct html *body = &response->body;
	struct MHD_Response *reply = body->failed ? NULL
						  : MHD_create_response_from_buffer(body->size, body->bytes,
										    MHD_RESPMEM_MUST_FREE);
	if (!reply) {
		html_clear(body);
		return MHD_NO;
	}
	const bool ready = http_headers(response, is_compressed, add_header, reply);
	const mhd_result result = ready ? MHD_queue_response(connection, response->status, reply) : MHD_NO;
	MHD_destroy_response(reply);
	return result;
}

/* A refusal is plain text, and tells nothing about the profile. */
static mhd_result refuse(struct MHD_Connection *connection, enum http_status status, const char *reason)
{
	struct response response = { .status = status, .content_type = "text/plain; charset=utf-8" };
	html_trusted(&response.body, reason, strlen(reason));
	html_printf(&response.body, "\n");
	return send_response(connection, &response, false);
}

static const char *header_value(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Returns the profile as its files now are, for store_release(), or NULL with a message. */
static struct store *current_store(struct server *server, struct error *err)
{
	pthread_mutex_lock(&server->lock);
	struct store *store = server->store;
	if (store_is_stale(store)) {
		store_free_slices(store);
		store = store_open(server->files, err);
	}
	if (store && store != server->store) {
		store_release(server->store);
		server->store = store;
	}
	if (store)
		store_hold(store);
	pthread_mutex_unlock(&server->lock);
	return store;
}

/* Returns false if the page is too slow for this pace. */
static bool make_page(struct server *server, enum attempt_pace pace, const struct target *target,
		      struct response *response)
{
	struct error err;
	struct store *store = current_store(server, &err);
	if (!store) {
		routes_fail(HTTP_SERVER_ERROR, err.message, target, response);
		return true;
	}
	const bool is_made = routes_attempt(store, pace, target, response);
	store_release(store);
	return is_made;
}

static mhd_result answer(struct server *server, struct MHD_Connection *connection, const char *path)
{
	struct target target = { .page = path_base(path) };
	for (enum parameter parameter = 0; parameter < PARAMETERS; parameter++)
		target = target_with(target, parameter,
				     MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND,
								 parameter_names[parameter]));

	/* Each page is first tried as a quick one. One that proves slow gives up its turn and all else that
	 * it holds, and starts again when one of the other turns is free. So quick pages wait only for each
	 * other. */
	struct response response;
	bool is_made = false, is_compressed = false;
	for (enum attempt_pace pace = ATTEMPT_QUICK; !is_made; pace = ATTEMPT_PATIENT) {
		while (sem_wait(&server->turns[pace]) != 0)
			;
		is_made = make_page(server, pace, &target, &response);
		is_compressed =
			is_made && http_compress(&response, header_value(connection, "Accept-Encoding"));
		sem_post(&server->turns[pace]);
	}
	return send_response(connection, &response, is_compressed);
}

static bool has_body(struct MHD_Connection *connection)
{
	const char *length = header_value(connection, "Content-Length");
	return (length && strcmp(length, "0") != 0) || header_value(connection, "Transfer-Encoding");
}

/* Refuses the request if need be. If its body is still unread, the library then closes the connection. */
static mhd_result check_request(const struct server *server, struct MHD_Connection *connection,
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
	if (has_body(connection))
		return refuse(connection, HTTP_TOO_LARGE, "A request may not have a body.");
	return MHD_YES;
}

/* Before 0.9.70 the library stalls if a request that has a body is answered ahead of it, unless that is a
 * POST or a PUT. So the body is then read and dropped first. */
static bool must_drop_body(struct MHD_Connection *connection, const char *method)
{
	return MHD_VERSION < 0x00097000 && has_body(connection) && strcmp(method, "POST") != 0 &&
	       strcmp(method, "PUT") != 0;
}

/* The library calls this after the headers and, unless that call answered, again for each piece of the body
 * and at the request's end. */
static mhd_result on_request(void *context, struct MHD_Connection *connection, const char *path,
			     const char *method, const char *version __attribute__((unused)),
			     const char *body __attribute__((unused)), size_t *body_size, void **begun)
{
	struct server *server = context;
	const bool drops_body = must_drop_body(connection, method);
	if (!*begun) {
		*begun = server;
		return drops_body ? MHD_YES : check_request(server, connection, path, method);
	}
	if (*body_size) {
		*body_size = 0;
		return MHD_YES;
	}
	if (drops_body) /* the check refuses every request that has a body */
		return check_request(server, connection, path, method);
	/* A page that was left open must not keep the server from its timeout. */
	if (strcmp(path_base(path), NEWS_PAGE) != 0)
		server->last_request_ms = now_ms();
	return answer(server, connection, path);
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

struct server *server_start(int listener, const struct access *access, struct store *store,
			    const struct store_file files[SIDES], struct error *err)
{
	struct server *server = allocate(1, sizeof *server);
	*server = (struct server){ .access = *access,
				   .files = files,
				   .lock = PTHREAD_MUTEX_INITIALIZER,
				   .store = store,
				   .last_request_ms = now_ms() };
	for (size_t lane = 0; lane < LANES; lane++)
		sem_init(&server->turns[lane], 0, PAGES_AT_ONCE);
	/* clang-format off */
	server->daemon = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC,
		0, NULL, NULL, on_request, server,
		MHD_OPTION_LISTEN_SOCKET, listener,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)CONNECTION_IDLE_SECONDS,
		MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
		MHD_OPTION_END);
	/* clang-format on */
	if (!server->daemon) {
		error_set(err, "cannot start the HTTP server: %m");
		store_release(store);
		free(server);
		return NULL;
	}
	return server;
}

void server_replace_store(struct server *server, struct store *store)
{
	pthread_mutex_lock(&server->lock);
	struct store *old = server->store;
	server->store = store;
	pthread_mutex_unlock(&server->lock);
	store_release(old);
}

void server_free_slices(struct server *server)
{
	pthread_mutex_lock(&server->lock);
	store_free_slices(server->store);
	pthread_mutex_unlock(&server->lock);
}

void server_set_trouble(struct server *server, const char *message)
{
	pthread_mutex_lock(&server->lock);
	store_set_followed(server->store, message);
	pthread_mutex_unlock(&server->lock);
}

int64_t server_idle_ms(const struct server *server)
{
	return now_ms() - server->last_request_ms;
}

void server_stop(struct server *server)
{
	MHD_stop_daemon(server->daemon);
	store_release(server->store);
	for (size_t lane = 0; lane < LANES; lane++)
		sem_destroy(&server->turns[lane]);
	free(server);
}
