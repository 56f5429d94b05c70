#include "navigator/server/cgi.h"

#include <microhttpd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "analyse/base/libiberty.h"
#include "navigator/pages/routes.h"
#include "navigator/server/cgi_data.h"
#include "navigator/server/http_headers.h"

enum { MAX_REQUEST_BYTES = 32 * 1024 };

static const char *variable(const char *name)
{
	return getenv(name) ?: "";
}

static bool put_header(void *unused __attribute__((unused)), const char *name, const char *value)
{
	return printf("%s: %s\r\n", name, value) > 0;
}

static void put_body(const struct html *body)
{
	printf("Content-Length: %zu\r\n\r\n", body->size);
	if (strcmp(variable("REQUEST_METHOD"), "HEAD") != 0 && body->size)
		fwrite(body->bytes, 1, body->size, stdout);
}

static void send_response(struct response *response)
{
	printf("Status: %d %s\r\n", response->status, MHD_get_reason_phrase_for(response->status));
	http_headers(response, http_compress(response, getenv("HTTP_ACCEPT_ENCODING")), put_header, NULL);
	put_body(&response->body);
	html_clear(&response->body);
}

static void send_failure(enum http_status status, const char *message, const char *page)
{
	struct response response;
	routes_fail(status, message, &(struct target){ .page = page }, &response);
	send_response(&response);
}

/* Links are relative, so a profile or a folder must be addressed with its final slash. The redirection names
 * a page after the slash, since some web servers do not pass an address that ends in a slash to CGI. */
static void redirect_into(const char *name, const char *page)
{
	struct html location = { 0 };
	html_query_value(&location, name);
	const char *query = variable("QUERY_STRING");
	printf("Status: 302 Found\r\nLocation: ./%.*s/%s%s%.*s\r\n", (int)location.size, location.bytes ?: "",
	       page, *query ? "?" : "", (int)strcspn(query, "\r\n"), query);
	put_body(&(struct html){ 0 });
	html_clear(&location);
}

/* Decodes the query in place. */
static void read_query(struct target *target, char *query)
{
	for (char *plus = query; (plus = strchr(plus, '+'));)
		*plus = ' ';
	for (char *pair; (pair = strsep(&query, "&"));) {
		const char *name = strsep(&pair, "=");
		if (pair) {
			MHD_http_unescape(pair);
			target_set(target, name, pair);
		}
	}
}

static void send_page(const char *database, const char *name)
{
	struct error err;
	struct response response;
	struct target target = { .page = name };
	if (asset_respond(name, &response)) {
		send_response(&response);
		return;
	}
	struct store *store =
		store_open((struct store_file[SIDES]){ { .path = database, .name = database } }, &err);
	if (!store) {
		send_failure(HTTP_SERVER_ERROR, err.message, name);
		return;
	}
	char *query = xstrdup(variable("QUERY_STRING"));
	read_query(&target, query);
	routes_attempt(store, ATTEMPT_PATIENT, &target, &response);
	send_response(&response);
	free(query);
	store_release(store);
}

/* Sends the site's own index.html as it is, without our security policy. Returns false if there is none. */
static bool send_index(const char *path)
{
	FILE *file = cgi_data_has(path, S_IFREG) ? fopen(path, "re") : NULL;
	struct html body = { 0 };
	char block[4096];
	if (!file)
		return false;
	for (size_t size; !body.failed && (size = fread(block, 1, sizeof block, file));)
		html_trusted(&body, block, size);
	if (body.failed || ferror(file)) {
		send_failure(HTTP_SERVER_ERROR, "Cannot read this folder’s index.html.", "");
	} else {
		printf("Status: 200 OK\r\nContent-Type: text/html\r\n");
		put_body(&body);
	}
	fclose(file);
	html_clear(&body);
	return true;
}

static void send_listing(const char *folder)
{
	struct response response = { .status = HTTP_OK, .content_type = "text/html; charset=utf-8" };
	cgi_data_list(folder, &response.body);
	send_response(&response);
}

static bool has_dots(const char *path)
{
	return strstr(path, "/../") || string_ends(path, "/..");
}

static void dispatch(const char *path, struct strings *strings)
{
	const char *name = path_base(path);
	const char *folder = strings_format(strings, CGI_DATA "%.*s", (int)(name - path) - 1, path);
	const char *database = strings_format(strings, "%s" CGI_SUFFIX, folder);
	const char *index = strings_format(strings, "%s/index.html", folder);

	if (cgi_data_has(database, S_IFREG))
		send_page(database, name);
	else if (*name && cgi_data_has(strings_format(strings, CGI_DATA "%s" CGI_SUFFIX, path), S_IFREG))
		redirect_into(name, HOME_PAGE);
	else if (*name && cgi_data_has(strings_format(strings, CGI_DATA "%s", path), S_IFDIR))
		redirect_into(name, "index.html");
	else if ((*name && strcmp(name, "index.html") != 0) || !cgi_data_has(folder, S_IFDIR))
		send_failure(HTTP_NOT_FOUND, "There is no such profile.", name);
	else if (!send_index(index))
		send_listing(strings_format(strings, "%s/.", folder));
}

void cgi_respond(void)
{
	const char *method = variable("REQUEST_METHOD"), *path = variable("PATH_INFO");
	struct strings *strings = strings_create();
	if (*method && strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		send_failure(HTTP_BAD_METHOD, "Only GET and HEAD are supported.", "");
	else if (strlen(path) + strlen(variable("QUERY_STRING")) > MAX_REQUEST_BYTES)
		send_failure(HTTP_TOO_LARGE, "The address is too long.", "");
	else if (!*path)
		redirect_into(path_base(variable("SCRIPT_NAME")), "index.html");
	else if (*path != '/' || has_dots(path))
		send_failure(HTTP_NOT_FOUND, "There is no such profile.", "");
	else
		dispatch(path, strings);
	strings_destroy(strings);
}
