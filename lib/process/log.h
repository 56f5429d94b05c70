/* log.h - the library's messages. Signal-safe; formats are those of text_format().
 * They go to descriptor 2, but never to a file that the host has put in its place. */
#ifndef LIB_PROCESS_LOG_H
#define LIB_PROCESS_LOG_H

#include "lib/base/text.h"

void log_error(const char *format, ...) PRINTF(1);

/* Silenced by -q. Each is said once, and is also kept for the dump. */
void log_warning(const char *format, ...) PRINTF(1);

/* Silenced by -q, and printed only to the descriptor 2 that the run started with. */
void log_notice(const char *format, ...) PRINTF(1);

/* Only with -d. */
void log_debug(const char *format, ...) PRINTF(1);

/* The warnings so far; NULL after the last. */
const char *log_kept_warning(unsigned index);

#endif
