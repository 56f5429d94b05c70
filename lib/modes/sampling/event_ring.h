/* event_ring.h - a perf event on the calling thread, without a descriptor: the mapping of its ring keeps it
 * alive. The host can neither see nor close it, and neither fork nor exec passes it on. Signal-safe. A ring
 * has one reader at a time, and must not be closed meanwhile. */
#ifndef LIB_MODES_SAMPLING_EVENT_RING_H
#define LIB_MODES_SAMPLING_EVENT_RING_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

#include <linux/perf_event.h>

/* Zeros stand for a closed ring, which is what the child of a fork has. */
struct event_ring {
	struct perf_event_mmap_page *page;
	size_t bytes;
	uint64_t sample_type;
	uint64_t lost;      /* samples for which it had no room */
	uint64_t full_at;   /* the head, when it was last found full */
	bool was_throttled; /* the kernel has stopped the event for a while, as samples came too fast */
	int fd;             /* the number that its signals carry */
};

struct event_ring_request {
	struct perf_event_attr attributes;
	size_t data_bytes, least_data_bytes; /* powers of two; it gets less when locked memory is short */
	int signal;                          /* for each sample, or 0 */
};

/* Returns 0, or minus an error number: ENOBUFS when no more memory may be locked. */
int event_ring_open(struct event_ring *ring, const struct event_ring_request *request);
void event_ring_close(struct event_ring *ring);

/* About how many bytes all rings of this process may take. */
uint64_t event_ring_allowance(void);

/* The times are nanoseconds for which the event was wanted, and had a counter. */
struct event_reading {
	uint64_t value, enabled_ns, running_ns;
};

#define EVENT_READ_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* Scales a part of the reading's value up to all the time in which the event was wanted. */
uint64_t event_reading_scale(struct event_reading reading, uint64_t part);

/* Knows PERF_SAMPLE_READ, CALLCHAIN, REGS_USER and STACK_USER. What was not asked for is zero. */
struct event_sample {
	bool in_kernel;
	struct event_reading reading;
	const uint64_t *chain;
	size_t chain_length;
	struct position at;
	const void *stack;
	size_t stack_bytes;
};

/* Takes the oldest sample out of the ring, if there is one. It points into `buffer`; one that does not fit
 * there is lost. */
bool event_ring_next(struct event_ring *ring, uint64_t *buffer, size_t buffer_bytes,
		     struct event_sample *sample);

/* Whether the last sample that was taken out had filled the ring, so that any since then were lost. */
bool event_ring_ended_full(const struct event_ring *ring);

/* The event's count at an earlier moment, or zeros. The kernel publishes it when the thread gets a CPU, and
 * for a hardware event when it leaves one. So if that is the calling thread, a short-lived one may do the
 * reading. */
struct event_reading event_ring_reading(const struct event_ring *ring, bool is_own);

/* event_ring_open() from inside the work of apart.h, which can thus open several at the price of one. */
int event_ring_open_for(int tid, struct event_ring *ring, const struct event_ring_request *request);

#endif
