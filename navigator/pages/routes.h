/* routes.h - picks the page that a target names and has it written. Any thread may call these. */
#ifndef NAVIGATOR_PAGES_ROUTES_H
#define NAVIGATOR_PAGES_ROUTES_H

#include "navigator/base/attempt.h"
#include "navigator/widgets/page.h"

/* The list of pages.c, in the order of the tabs and of an export, up to a NULL. */
extern const struct page_type *const page_types[];

/* If one of the files that assets.c has compiled in has this name, makes it the response and returns true. */
bool asset_respond(const char *name, struct response *response);

/* Returns the name of an asset, or NULL for an index beyond the last. */
const char *asset_name(size_t index);

/* Always gives a response: a failure is a page too. The caller frees response->body.
 * `export` is NULL outside an export. */
void routes_respond(struct store *store, const struct export_index *export, const struct target *target,
		    struct response *response);

/* As routes_respond(), but as an attempt, so that a lack of memory is a page too. Returns false, and gives no
 * response, if the page is too slow or too large for a quick attempt. */
bool routes_attempt(struct store *store, enum attempt_pace pace, const struct target *target,
		    struct response *response);

/* Gives the response for when there is no profile to show. */
void routes_fail(enum http_status status, const char *message, const struct target *target,
		 struct response *response);

#endif
