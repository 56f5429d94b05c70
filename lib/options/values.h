/* values.h - numbers and names as people type them. Letter case does not matter.
 * Each parser returns false for text that it cannot take whole. Signal-safe. */
#ifndef LIB_OPTIONS_VALUES_H
#define LIB_OPTIONS_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* Appends the digits at *text to *value, and moves *text past them. Returns how many there were, or -1 on
 * overflow. `base` is at most 16. */
int values_take_digits(const char **text, unsigned base, uint64_t *value);

bool values_number(const char *text, uint64_t *value);
bool values_frequency(const char *text, uint64_t *hertz);

/* K, M, G and T are powers of 1024, whether or not B or iB follows. */
bool values_size(const char *text, uint64_t *bytes);

bool values_seconds(const char *text, uint64_t *ns);
bool values_heap_size(const char *text, uint64_t *kind);

/* Returns the lowest rank that is not below `from` in a list such as "0,2,8-15". Returns UINT64_MAX if there
 * is none, or if `text` is not such a list. */
uint64_t values_next_rank(const char *text, uint64_t from);

/* Parses a signal's name or number. It accepts only the signals that ipp can take over from the host. */
bool values_spare_signal(const char *text, uint64_t *sig);

/* "TERM" for SIGTERM; NULL for a signal that has only a number here. */
const char *values_signal_name(int sig);

#endif
