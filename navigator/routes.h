/* routes.h - picks the page that a request names and has it written. */
#ifndef NAVIGATOR_ROUTES_H
#define NAVIGATOR_ROUTES_H

#include "navigator/page.h"

/* Always gives a response: a failure is a page too. The caller frees response->body. */
void routes_respond(struct database *db, const struct request *request, struct response *response);

#endif
