/* The style sheets, scripts and icon from share/. They are compiled in, so no request ever opens a file. */
#include "navigator/pages/routes.h"

#include <string.h>

static const unsigned char style_sheet[] = {
#include "share/navigator.css.inc"
};

static const unsigned char dark_colours[] = {
#include "share/dark.css.inc"
};

static const unsigned char script[] = {
#include "share/navigator.js.inc"
};

static const unsigned char flame_script[] = {
#include "share/flame.js.inc"
};

static const unsigned char timeline_script[] = {
#include "share/timeline.js.inc"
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
	{ "dark.css", "text/css; charset=utf-8", dark_colours, sizeof dark_colours },
	{ "navigator.js", "text/javascript; charset=utf-8", script, sizeof script },
	{ "flame.js", "text/javascript; charset=utf-8", flame_script, sizeof flame_script },
	{ "timeline.js", "text/javascript; charset=utf-8", timeline_script, sizeof timeline_script },
	{ "icon.svg", "image/svg+xml", icon, sizeof icon },
};

bool asset_respond(const char *name, struct response *response)
{
	for (size_t i = 0; i < LENGTH(assets); i++) {
		if (strcmp(name, assets[i].name) == 0) {
			*response = (struct response){ HTTP_OK, assets[i].content_type, .cacheable = true };
			html_trusted(&response->body, assets[i].bytes, assets[i].size);
			return true;
		}
	}
	return false;
}

const char *asset_name(size_t index)
{
	return index < LENGTH(assets) ? assets[index].name : NULL;
}
