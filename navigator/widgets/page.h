/* page.h - what a page is given and what it gives back. Pages know nothing of sockets or of the HTTP
 * library, so the server, CGI and the export all have them written in one way. */
#ifndef NAVIGATOR_WIDGETS_PAGE_H
#define NAVIGATOR_WIDGETS_PAGE_H

#include "navigator/base/html.h"
#include "navigator/data/store.h"
#include "navigator/widgets/target.h"

enum http_status {
	HTTP_OK = 200,
	HTTP_BAD_REQUEST = 400,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_BAD_METHOD = 405,
	HTTP_TOO_LARGE = 413,
	HTTP_SERVER_ERROR = 500,
};

struct response {
	enum http_status status;
	const char *content_type;
	bool cacheable; /* the same for every profile */
	struct html body;
};

/* What an export holds. Its pages link to nothing else. */
struct export_index {
	uint32_t limit;   /* of functions */
	uint64_t *hashes; /* of the targets, sorted */
	uint32_t count;
};

struct page {
	struct target target;
	const struct export_index *export; /* NULL unless the page is for an export */
	struct store *store;               /* NULL if the profile could not be opened */
	const struct run *run;
	struct scope scope;
	const struct slice *slice;
	const struct ranking *ranking; /* the slice's */
	const struct row *function;    /* NULL for a page about the whole profile */
	enum direction direction;
	struct strings *strings; /* these and the slices last until the page is written */
	ARRAY(const void *) slices;
	struct html *out;
	enum http_status failure; /* the status to send if the page fails */
};

/* Writes a page and returns 0, or returns -1 with a message, which is then shown in its place. */
typedef int page_fn(struct page *page, struct error *err);

/* Returns "" for a parameter that is absent. */
const char *page_parameter(const struct page *page, enum parameter parameter);

/* The slice of a counter within the page's labels, or NULL with a message. */
const struct slice *page_slice(struct page *page, uint32_t counter, bool with_tree, struct error *err);

/* The page's target with another counter. */
struct target page_with_counter(const struct page *page, struct target target, uint32_t counter);

#define page_format(page, ...) strings_format((page)->strings, __VA_ARGS__)

/* As error_set(), for a failure that is the request's fault. */
#define page_refuse(page, status, err, ...) ((page)->failure = (status), error_set(err, __VA_ARGS__))

#endif
