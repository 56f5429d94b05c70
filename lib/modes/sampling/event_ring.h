/* event_ring.h - a perf event on one thread, and the ring buffer into which the kernel writes its samples.
 *
 * The event's descriptor is closed at once, and the mapping of the ring keeps the event alive. So the host
 * can neither see nor close it, and neither fork nor exec passes it on. Signal-safe. A ring has one reader at
 * a time, and must not be closed while it is being read. */
#ifndef LIB_MODES_SAMPLING_EVENT_RING_H
#define LIB_MODES_SAMPLING_EVENT_RING_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

#include <linux/perf_event.h>

/* A null `page` stands for a closed ring. The child of a fork has no mapping, and must set `page` to null. */
struct event_ring {
	struct perf_event_mmap_page *page;
	size_t bytes;
	uint64_t sample_type;
	uint64_t lost;      /* samples that were dropped; the reader may reset this */
	uint64_t full_at;   /* data_head when the ring was last found full */
	bool was_throttled; /* the kernel has stopped the event for a while, as samples came too fast */
	int fd;             /* the si_fd of its signals; no such descriptor is open */
};

struct event_ring_request {
	struct perf_event_attr attributes;
	size_t data_bytes, least_data_bytes; /* powers of two; the ring shrinks if locked memory is short */
	int signal;                          /* sent to the thread at each sample, or 0 */
};

/* Opens and enables the event on the calling thread. Returns 0, or minus an error number, which is ENOBUFS
 * when no more memory may be locked. */
int event_ring_open(struct event_ring *ring, const struct event_ring_request *request);
void event_ring_close(struct event_ring *ring);

/* About how many bytes all rings of this process may take. */
uint64_t event_ring_allowance(void);

/* An event's count. The times say for how long it was enabled, and for how much of that it had one of the
 * PMU's counters. */
struct event_reading {
	uint64_t value, enabled_ns, running_ns;
};

#define EVENT_READ_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* A sample with any of PERF_SAMPLE_READ, CALLCHAIN, REGS_USER and STACK_USER. The members for what was not
 * asked for are zero. */
struct event_sample {
	bool in_kernel;
	struct event_reading reading;
	const uint64_t *chain;
	size_t chain_length;
	struct position at;
	const void *stack;
	size_t stack_bytes;
};

/* Takes the oldest sample out of the ring, and returns false if there is none. The sample points into
 * `buffer`. One that does not fit there is skipped, and counted in ring->lost. */
bool event_ring_next(struct event_ring *ring, uint64_t *buffer, size_t buffer_bytes,
		     struct event_sample *sample);

/* Whether the ring was found full and the kernel has written nothing since. Samples may then have been lost
 * that no PERF_RECORD_LOST has reported yet. */
bool event_ring_ended_full(const struct event_ring *ring);

/* Returns the count that the kernel last published in the ring's first page, or zeros. The kernel does so
 * when the thread gets a CPU, and for a hardware event when it leaves one. `is_own` says that the event is
 * the calling thread's. A hardware event is then read by a short-lived thread, while the caller is off its
 * CPU. */
struct event_reading event_ring_reading(const struct event_ring *ring, bool is_own);

/* What an event that has counted `amount` in `measured_ns`, which is not 0, would count in `wanted_ns`. */
INLINE uint64_t event_scale(uint64_t amount, uint64_t wanted_ns, uint64_t measured_ns)
{
	return (uint64_t)((unsigned __int128)amount * wanted_ns / measured_ns);
}

/* Like event_ring_open(), for a caller that is already inside private_fds_run(), and can thus open several
 * events at the price of one. `tid` is the thread to be sampled. */
int event_ring_open_for(int tid, struct event_ring *ring, const struct event_ring_request *request);

#endif
