/* streams.h - divides what stdio reads and writes among the program's calls. Signal-safe; errno is kept.
 *
 * The hooks on stdio's entries see the calls, and those in its tables of functions (stream_tables.c) see the
 * requests. A call gets the bytes that it puts into the buffer or takes out of it. Each descriptor has the
 * balance between those and the kernel's, and whatever the buffer does not explain goes to the next call:
 * bytes that inlined code has moved, or that were read ahead and are dropped at a seek or a close. A request
 * counts at the call that has made it, but that of a mere flush counts with the last bytes that it writes. No
 * lock of a stream is ever taken. */
#ifndef LIB_MODES_IO_STREAMS_H
#define LIB_MODES_IO_STREAMS_H

#include "lib/modes/io/descriptors.h"
#include "lib/modes/io/io.h"

#include <stdio.h>

enum stream_purpose { STREAM_WRITES, STREAM_CLOSES, STREAM_OTHER };

/* Which call a thread is in. A call that never returns leaves this behind, so `call` is only compared. */
struct streams_place {
	const struct stream_call *call;
	int fd;
	bool writes, has_request;
};

struct stream_call {
	struct traffic_call traffic;
	struct descriptor *descriptor; /* null if there is nothing to record */
	struct streams_place outer;
	bool closes;  /* by its end, the number may be another thread's */
	bool is_user; /* it counts among the descriptor's */
};

/* Returns -1 for a null stream, and for one that is no file, such as fmemopen()'s. */
INLINE int streams_fd(const FILE *stream)
{
	enum { IS_FILEBUF = 0x2000 };

	return stream && (stream->_flags & IS_FILEBUF) ? stream->_fileno : -1;
}

/* These go around a call on the stream of `fd`, which has read or written so many bytes for its caller, if
 * that is known. `stream` is null if there is no buffer to look at any more. */
void streams_begin(struct stream_call *call, int fd, enum stream_purpose purpose, struct traffic_name *frame,
		   struct position caller);
void streams_end(struct stream_call *call, const FILE *stream, uint64_t read, uint64_t written);

/* Whether the calling thread is between those two for this descriptor. If so, the next three may be called.
 */
bool streams_is_in_call(int fd);
bool streams_call_has_request(void);
void streams_note_request(enum io_counter counter, uint64_t bytes);
void streams_note_close(void);

/* `fd` is about to be closed or replaced behind its stream's back, if it has one. */
void streams_lose_descriptor(int fd);

/* Charges the balances of the streams that are still open, for the last dump. */
void streams_review(void);

void streams_reset(bool in_fork);

/* Neither is signal-safe. The second installs the hooks in stdio's tables, or warns and returns false. */
void streams_start(void);
bool stream_tables_start(void);

#endif
