/* The files from share/. They are compiled in, so no request ever opens a file. */
#include <string.h>

#include "navigator/pages/pages.h"

static const unsigned char style_sheet[] = {
#include "share/navigator.css.inc"
};

static const unsigned char icon[] = {
#include "share/icon.svg.inc"
};

static const struct asset {
	const char *name, *content_type;
	const unsigned char *bytes;
	size_t size;
} assets[] = {
	{ "navigator.css", "text/css; charset=utf-8", style_sheet, sizeof style_sheet },
	{ "icon.svg", "image/svg+xml", icon, sizeof icon },
};

bool asset_respond(const char *name, struct response *response)
{
	for (size_t i = 0; i < sizeof assets / sizeof *assets; i++) {
		if (strcmp(name, assets[i].name) == 0) {
			response->content_type = assets[i].content_type;
			response->cacheable = true;
			html_trusted(&response->body, assets[i].bytes, assets[i].size);
			return true;
		}
	}
	return false;
}
