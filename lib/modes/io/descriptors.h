/* descriptors.h - what --io knows of each descriptor. A name is asked of the kernel at the first use, so it
 * does not matter who has made the descriptor, but every close must be told. Any thread may call, outside a
 * recorder. Signal-safe; errno is kept. */
#ifndef LIB_MODES_IO_DESCRIPTORS_H
#define LIB_MODES_IO_DESCRIPTORS_H

#include "lib/modes/resources/fd_table.h"
#include "lib/modes/traffic/traffic.h"

/* All but the first two members are streams.c's. */
struct descriptor {
	_Alignas(64) _Atomic uint32_t site; /* of its file; 0 until that is known */
	_Atomic bool is_from_open; /* the site was set when the file was opened, and not at a later use */
	_Atomic uint64_t last;     /* the last record that has got bytes, and above bit 32 whose that is */
	_Atomic uint64_t users;    /* stdio calls in progress, and above bit 32 those ever begun */
	_Atomic int64_t
		unwritten;      /* bytes that calls have been charged, less those that the kernel has got */
	_Atomic int64_t unread; /* bytes that the kernel has given, less those that calls have been charged */
};

extern HIDDEN struct fd_table descriptors;

INLINE struct descriptor *descriptors_find(int fd)
{
	return fd_table_find(&descriptors, fd, sizeof(struct descriptor));
}

/* Returns 0 unless the file's site is known already. */
INLINE uint32_t descriptors_known_site(int fd)
{
	const struct descriptor *descriptor = descriptors_find(fd);

	return likely(descriptor) ? load_relaxed(&descriptor->site) : 0;
}

uint32_t descriptors_learn(int fd);

/* Returns 0 if a call is not to be recorded, as in a pause. */
INLINE uint32_t descriptors_site(int fd)
{
	return descriptors_known_site(fd) ?: descriptors_learn(fd);
}

/* Begins a call that may open a file, and ends it. `fd` is negative after a failure. `name` is what the call
 * was given, relative to the descriptor `folder`, and may be null. `replaced` is the descriptor that it
 * closes first, or -1. */
void descriptors_begin_open(struct traffic_call *call, struct position caller, struct traffic_name *frame,
			    int replaced);
void descriptors_end_open(struct traffic_call *call, int fd, int folder, const char *name);

/* Call this both before and after a range of descriptors is closed or replaced, since other threads may use
 * the numbers meanwhile. */
void descriptors_forget(int first, int last);

/* Takes the place of the second of those calls for a single descriptor. It spares a file that another thread
 * has opened under that number by then, whose close would otherwise be passed over. */
void descriptors_note_closed(int fd);

#endif
