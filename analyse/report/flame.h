/* flame.h - the flame graph as an <svg> element, for pages that hold one. share/flame.js makes it zoomable.
 */
#ifndef ANALYSE_REPORT_FLAME_H
#define ANALYSE_REPORT_FLAME_H

#include "analyse/report/report.h"

struct flame_options {
	bool with_script; /* include share/flame.js; a page with a content security policy loads it itself */

	/* If set, returns the address of a function's page, or NULL. It is that frame's data-link. */
	const char *(*link)(void *context, const struct function *function);
	void *context;
};

/* Each frame is a <g class="frame"> whose data-x and data-w are its start and width as parts of 1. */
void flame_put(const struct report *report, const struct flame_options *options, FILE *out);

#endif
