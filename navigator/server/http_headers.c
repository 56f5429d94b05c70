#include "navigator/server/http_headers.h"

#include <string.h>
#include <zlib.h>

#include "navigator/widgets/layout.h"

/* A higher LEVEL takes more time than it saves on an ssh tunnel. Adding 16 to the window asks zlib for gzip's
 * framing. */
enum { LEAST_COMPRESSED = 1024, LEVEL = 4, GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8 };

static bool accepts_gzip(const char *accepted)
{
	const char *gzip = accepted ? strcasestr(accepted, "gzip") : NULL;
	if (!gzip)
		return false;
	const char *weight = memchr(gzip, '=', strcspn(gzip, ","));
	return !weight || strtod(weight + 1, NULL) > 0;
}

bool http_compress(struct response *response, const char *accepted)
{
	struct html *body = &response->body;
	z_stream stream = { .next_in = (Bytef *)body->bytes, .avail_in = (uInt)body->size };
	if (body->failed || body->size < LEAST_COMPRESSED || !accepts_gzip(accepted) ||
	    deflateInit2(&stream, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return false;
	char *packed = malloc(body->size);
	stream.next_out = (Bytef *)packed;
	stream.avail_out = (uInt)body->size;
	const bool done = packed && deflate(&stream, Z_FINISH) == Z_STREAM_END;
	deflateEnd(&stream);
	if (!done) {
		free(packed);
		return false;
	}
	html_clear(body);
	*body = (struct html){ .bytes = realloc(packed, stream.total_out) ?: packed,
			       .size = stream.total_out,
			       .capacity = stream.total_out };
	return true;
}

bool http_headers(const struct response *response, bool is_compressed, http_header_fn *each, void *context)
{
	const char *const headers[][2] = {
		{ "Content-Type", response->content_type },
		{ "Content-Encoding", is_compressed ? "gzip" : NULL },
		{ "Vary", "Accept-Encoding" },
		{ "Allow", "GET, HEAD" },
		{ "Cache-Control", response->cacheable ? "private, max-age=3600" : "private, no-cache" },
		{ "Content-Security-Policy", LAYOUT_POLICY "; frame-ancestors 'none'" },
		{ "Cross-Origin-Resource-Policy", "same-origin" },
		{ "Referrer-Policy", "no-referrer" },
		{ "X-Content-Type-Options", "nosniff" },
	};
	for (size_t i = 0; i < LENGTH(headers); i++)
		if (headers[i][1] && !each(context, headers[i][0], headers[i][1]))
			return false;
	return true;
}
