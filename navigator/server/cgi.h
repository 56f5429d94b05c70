/* cgi.h - answers one request as a CGI program, from the databases under data/, at igprof's addresses. */
#ifndef NAVIGATOR_SERVER_CGI_H
#define NAVIGATOR_SERVER_CGI_H

/* Reads the request from the environment and writes to standard output, which the caller checks.
 * A failure is a page too. */
void cgi_respond(void);

#endif
