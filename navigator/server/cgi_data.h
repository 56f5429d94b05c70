/* cgi_data.h - the folder of databases that CGI serves, which is laid out as on igprof's sites. */
#ifndef NAVIGATOR_SERVER_CGI_DATA_H
#define NAVIGATOR_SERVER_CGI_DATA_H

#include <sys/stat.h>

#include "navigator/base/html.h"

#define CGI_DATA "data"
#define CGI_SUFFIX ".sql3"

/* Whether the path is of that type, such as S_IFREG, and still lies in CGI_DATA once all symbolic links are
 * followed. */
bool cgi_data_has(const char *path, mode_t type);

/* Writes a page that lists the databases below the folder. Call it once at most. */
void cgi_data_list(const char *folder, struct html *out);

#endif
