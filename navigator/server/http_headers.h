/* http_headers.h - what the server and CGI both do to a response before it is sent. */
#ifndef NAVIGATOR_SERVER_HTTP_HEADERS_H
#define NAVIGATOR_SERVER_HTTP_HEADERS_H

#include "navigator/widgets/page.h"

typedef bool http_header_fn(void *context, const char *name, const char *value);

/* Compresses the body if the header Accept-Encoding, which may be NULL, allows it. Returns whether it did. */
bool http_compress(struct response *response, const char *accepted);

/* Visits the headers until one returns false, and returns whether none did. */
bool http_headers(const struct response *response, bool is_compressed, http_header_fn *each, void *context);

#endif
