/* times.h - writes the time axis into a dump. The caller holds the dump lock.
 *
 * A fact cannot stand inside a tree. So the amounts that have been written wait in a queue, and the facts
 * with their times follow when the tree has ended or the queue is full. */
#ifndef LIB_DUMP_TIMES_H
#define LIB_DUMP_TIMES_H

#include "lib/record/profiler.h"

/* Writes the fact that describes the bins up to `age_ns`. Returns false if there is no axis, and the other
 * functions then write nothing. times_end() must follow. */
bool times_begin(uint64_t age_ns);

/* Takes the values that have just been written for a node. Returns true if the queue is full, and
 * times_flush() must come before the next call. */
bool times_add(const struct profiler *profiler, uint32_t record, const struct value *values);

/* Writes facts, and so ends the present tree. */
void times_flush(void);

/* Writes what is left, and says how exact each counter's times are. */
void times_end(void);

#endif
