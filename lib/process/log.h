/* log.h - the library's messages. Signal-safe; formats are those of text_format().
 * They go to descriptor 2, but never to a file that the host has put in its place. */
#ifndef LIB_PROCESS_LOG_H
#define LIB_PROCESS_LOG_H

#include "lib/base/text.h"

enum log_level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE, LEVEL_DEBUG };

void log_message(enum log_level level, const char *format, ...) PRINTF(2);

#define log_error(...) log_message(LEVEL_ERROR, __VA_ARGS__)

/* Silenced by -q. Each is said once, and is also kept for the dump. */
#define log_warning(...) log_message(LEVEL_WARNING, __VA_ARGS__)

/* Silenced by -q, and printed only to the descriptor 2 that the run started with. */
#define log_notice(...) log_message(LEVEL_NOTICE, __VA_ARGS__)

/* Only with -d. */
#define log_debug(...) log_message(LEVEL_DEBUG, __VA_ARGS__)

/* The warnings so far; NULL after the last. */
const char *log_kept_warning(unsigned index);

#endif
