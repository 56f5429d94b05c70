/* sink.h - the one buffer in front of gzip and a descriptor. The caller holds the dump lock. */
#ifndef LIB_DUMP_SINK_H
#define LIB_DUMP_SINK_H

#include <stdbool.h>
#include <stdint.h>

enum { SINK_ROOM = 1024 };

/* `cpu_ns` is for the gzip header; see struct dump_head. */
void sink_begin(int fd, bool compress, uint64_t cpu_ns);

/* Returns a place for up to SINK_ROOM bytes. Pass the end of what was written to sink_advance(). */
char *sink_room(void);
void sink_advance(char *end);

/* Returns 0, or minus the number of the first error. The descriptor stays open. */
int sink_end(void);

#endif
