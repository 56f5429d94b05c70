/* log.h - the library's messages. They go to descriptor 2, but never to a file that the host has put in its
 * place. Formats are those of text_format(). Any thread may call. Signal-safe. */
#ifndef LIB_PROCESS_LOG_H
#define LIB_PROCESS_LOG_H

#include "lib/base/text.h"

enum log_level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE, LEVEL_DEBUG };

void log_message(enum log_level level, const char *format, ...) PRINTF(2);

#define log_error(...) log_message(LEVEL_ERROR, __VA_ARGS__)

/* A warning is printed once, unless -q is given, and is kept for the dump. Its text is what tells it from
 * others, so it should not have a number that keeps changing. */
#define log_warning(...) log_message(LEVEL_WARNING, __VA_ARGS__)

/* A notice is printed unless -q is given, and only to the descriptor 2 that the run started with. */
#define log_notice(...) log_message(LEVEL_NOTICE, __VA_ARGS__)

/* This prints only with -d. */
#define log_debug(...) log_message(LEVEL_DEBUG, __VA_ARGS__)

/* Returns one of the warnings so far, counting from 0, or NULL after the last. */
const char *log_kept_warning(unsigned index);

#endif
