/* io.h - what the files of --io share.
 *
 * A "request" is a read or a write that has reached the kernel and succeeded. The counts of IO_READ and
 * IO_WRITTEN and the fact `sizes` are of requests, and a file's bytes add up to theirs. Within stdio, bytes
 * go to the call that has put them into the buffer or taken them out; see streams.h. */
#ifndef LIB_MODES_IO_IO_H
#define LIB_MODES_IO_IO_H

#include "lib/modes/traffic/traffic.h"

#include <limits.h>

enum io_counter { IO_TIME, IO_READ, IO_WRITTEN, IO_OPENS, IO_SYNCS, IO_COUNTERS };

struct io_recorder {
	struct traffic_recorder traffic;
	char path[PATH_MAX]; /* for the time between hook_enter() and hook_leave() */
};

/* The shape of every hook that is not variadic. None of the functions has more than six arguments, and all of
 * them are integers or pointers. Where one returns an int, the upper half of the result is undefined. */
enum { IO_ARGUMENTS = 6 };
typedef long io_function(long, long, long, long, long, long);

INLINE long io_forward(io_function *next, const long *args)
{
	return next(args[0], args[1], args[2], args[3], args[4], args[5]);
}

/* Defines hook_NAME(), which evaluates `work` with `args`, `next` and the name for its frame, `frame`. */
#define IO_FUNCTION(name, work)                                                 \
	static long hook_##name(long a, long b, long c, long d, long e, long f) \
	{                                                                       \
		static struct traffic_name frame = { .text = #name };           \
		const long args[IO_ARGUMENTS] = { a, b, c, d, e, f };           \
		io_function *next = EXPORTS_BEHIND(#name);                      \
		(void)frame;                                                    \
		return work;                                                    \
	}

#endif
