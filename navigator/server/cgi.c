#include "navigator/server/cgi.h"

#include <ftw.h>
#include <limits.h>
#include <microhttpd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "analyse/base/libiberty.h"
#include "navigator/pages/assets.h"
#include "navigator/pages/routes.h"
#include "navigator/server/http_headers.h"
#include "navigator/widgets/layout.h"

#define DATA "data"
#define SUFFIX ".sql3"

enum { MAX_REQUEST_BYTES = 32 * 1024, MOST_LISTED = 10000, OPEN_FOLDERS = 16 };

static const char *variable(const char *name)
{
	return getenv(name) ?: "";
}

/* Whether the path is of that type and, after all symbolic links, still in the data. */
static bool is_in_data(const char *path, mode_t type)
{
	char root[PATH_MAX], real[PATH_MAX];
	struct stat file;
	return realpath(DATA, root) && realpath(path, real) && string_starts(real, root) &&
	       (!real[strlen(root)] || real[strlen(root)] == '/') && stat(real, &file) == 0 &&
	       (file.st_mode & S_IFMT) == type;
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

/* Links are relative, so a profile or a folder must be addressed with its final slash. A page follows
 * it, since some web servers keep an address that ends in a slash for themselves. */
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
	routes_respond(store, NULL, &target, &response);
	send_response(&response);
	free(query);
	store_release(store);
}

/* The site's own page, which is sent as it is and without our security policy. */
static bool send_index(const char *path)
{
	FILE *file = is_in_data(path, S_IFREG) ? fopen(path, "re") : NULL;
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

/* nftw() passes no context. */
static ARRAY(char *) found;

static int note_database(const char *path, const struct stat *file __attribute__((unused)),
			 int type __attribute__((unused)), struct FTW *place __attribute__((unused)))
{
	if (string_ends(path, SUFFIX) && is_in_data(path, S_IFREG))
		*array_push(&found) = xstrndup(path, strlen(path) - strlen(SUFFIX));
	return found.count == MOST_LISTED;
}

static int compare_paths(const void *left, const void *right, void *unused __attribute__((unused)))
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* igprof's sites put a run's facts in its path, between slashes and triple underscores: each is a cell. */
static void write_entry(struct html *out, const char *path)
{
	html_printf(out, "<tr><td><a href=\".");
	char *copy = xstrdup(path);
	for (char *rest = copy; rest;) {
		html_printf(out, "/");
		html_query_value(out, strsep(&rest, "/"));
	}
	free(copy);
	html_printf(out, "/" HOME_PAGE "\">Open</a></td>");
	while (*path) {
		const size_t to_slash = strcspn(path, "/"),
			     to_gap = (size_t)((strstr(path, "___") ?: strchr(path, '\0')) - path);
		const size_t length = to_slash < to_gap ? to_slash : to_gap;
		html_printf(out, "<td class=\"left\">%.*s</td>", (int)length, path);
		path += length;
		path += *path == '/' ? 1 : *path ? strlen("___") : 0;
	}
	html_printf(out, "</tr>\n");
}

static void send_listing(const char *folder)
{
	struct response response = { .status = HTTP_OK, .content_type = "text/html; charset=utf-8" };
	struct page page = { .target.page = "", .out = &response.body };
	const bool is_cut = nftw(folder, note_database, OPEN_FOLDERS, FTW_PHYS) > 0;
	sort(found.items, found.count, sizeof *found.items, compare_paths, NULL);
	layout_begin(&page, "Profiles");
	if (!found.count || is_cut)
		layout_message(&page, is_cut ? "There are too many to list them all; ask for a folder."
					     : "There is no profile here.");
	html_printf(page.out, "<table class=\"profiles\">\n<tbody>\n");
	for (uint32_t i = 0; i < found.count; i++) {
		write_entry(page.out, found.items[i] + strlen(folder) + 1);
		free(found.items[i]);
	}
	html_printf(page.out, "</tbody>\n</table>\n");
	layout_end(&page);
	array_free(&found);
	send_response(&response);
}

static bool has_dots(const char *path)
{
	return strstr(path, "/../") || string_ends(path, "/..");
}

static void dispatch(const char *path, struct strings *strings)
{
	const char *name = path_base(path);
	const char *folder = strings_format(strings, DATA "%.*s", (int)(name - path) - 1, path);
	const char *database = strings_format(strings, "%s" SUFFIX, folder);
	const char *index = strings_format(strings, "%s/index.html", folder);

	if (is_in_data(database, S_IFREG))
		send_page(database, name);
	else if (*name && is_in_data(strings_format(strings, DATA "%s" SUFFIX, path), S_IFREG))
		redirect_into(name, HOME_PAGE);
	else if (*name && is_in_data(strings_format(strings, DATA "%s", path), S_IFDIR))
		redirect_into(name, "index.html");
	else if ((*name && strcmp(name, "index.html") != 0) || !is_in_data(folder, S_IFDIR))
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
