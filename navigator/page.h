/* page.h - what a page is given and what it gives back. Pages know nothing of sockets or of the HTTP
 * library, so whatever can make a struct request can have them written. */
#ifndef NAVIGATOR_PAGE_H
#define NAVIGATOR_PAGE_H

#include "navigator/data/profile.h"
#include "navigator/html.h"

enum http_status {
	HTTP_OK = 200,
	HTTP_BAD_REQUEST = 400,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_BAD_METHOD = 405,
	HTTP_TOO_LARGE = 413,
	HTTP_SERVER_ERROR = 500,
};

struct request {
	const char *name; /* the last element of the path, decoded */
	/* Returns a decoded value from the query, which lasts as long as the request, or NULL. */
	const char *(*parameter)(void *source, const char *key);
	void *source;
};

struct response {
	enum http_status status;
	const char *content_type;
	bool cacheable; /* the same for every profile */
	struct html body;
};

struct page {
	const struct request *request;
	struct database *db; /* inside a transaction */
	struct summary summary;
	struct html *out;
	enum http_status failure; /* the status to send if the page fails */
};

/* Writes a page and returns 0, or returns -1 with a message, which is then shown in its place. */
typedef int page_fn(struct page *page, struct error *err);

/* Returns "" for a parameter that is absent. */
const char *page_parameter(const struct page *page, const char *key);

/* As error_set(), for a failure that is the request's fault. */
#define page_refuse(page, status, err, ...) ((page)->failure = (status), error_set(err, __VA_ARGS__))

#endif
