/* sink.h - the one buffer in front of gzip and a descriptor. The caller holds the dump lock. */
#ifndef LIB_DUMP_SINK_H
#define LIB_DUMP_SINK_H

#include <stdbool.h>

enum { SINK_ROOM = 1024 };

void sink_begin(int fd, bool compress);

/* Returns a place for up to SINK_ROOM bytes. Pass the end of what was written to sink_advance(). */
char *sink_room(void);
void sink_advance(char *end);

/* Returns 0, or minus the number of the first error. The descriptor stays open. */
int sink_end(void);

#endif
