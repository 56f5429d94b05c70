/* event_ring.c - opens a perf event and reads its ring; see perf_event_open(2) for the layout. */
#include "lib/modes/sampling/event_ring.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/private_fds.h"
#include "lib/base/sys.h"

#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* A signal's si_fd is the number on which O_ASYNC was set. An unusual one tells the ring's signals from those
 * of a host that has asked for the same signal on a descriptor of its own. */
enum { UNUSUAL_FD = 251 };

enum { USUAL_BYTES_PER_CPU = 516 << 10, READING_TRIES = 1000 };

struct opening {
	struct event_ring *ring;
	const struct event_ring_request *request;
	int tid, error;
};

/* mmap() fails with EPERM when the ring would exceed the limit on locked memory, so smaller ones are
 * tried. */
static int map(struct event_ring *ring, int fd, const struct event_ring_request *request)
{
	size_t page = getauxval(AT_PAGESZ);

	for (size_t bytes = request->data_bytes; bytes >= request->least_data_bytes; bytes /= 2) {
		size_t whole = page + round_up(bytes, page);
		long address = SYS(mmap, NULL, whole, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

		if (address > 0) {
			*ring = (struct event_ring){ .page = (void *)address,
						     .bytes = whole,
						     .sample_type = request->attributes.sample_type,
						     .fd = ring->fd };
			return 0;
		}
		if (address != -EPERM)
			return (int)address;
	}
	return -ENOBUFS;
}

static int ask_for_signals(struct event_ring *ring, int signal, int tid, int fd)
{
	long other = SYS(fcntl, fd, F_DUPFD_CLOEXEC, UNUSUAL_FD);
	long rc = SYS(fcntl, fd, F_SETOWN_EX, (&(struct f_owner_ex){ F_OWNER_TID, tid }));

	ring->fd = other < 0 ? fd : (int)other;
	if (rc == 0)
		rc = SYS(fcntl, fd, F_SETSIG, signal);
	if (rc == 0)
		rc = SYS(fcntl, ring->fd, F_SETFL, O_ASYNC);
	if (other >= 0)
		SYS(close, other);
	return (int)rc;
}

int event_ring_open_for(int tid, struct event_ring *ring, const struct event_ring_request *request)
{
	struct perf_event_attr attributes = request->attributes;

	attributes.disabled = true;

	int fd = (int)SYS(perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	int rc = fd < 0 ? fd : map(ring, fd, request);

	if (rc == 0 && request->signal)
		rc = ask_for_signals(ring, request->signal, tid, fd);
	if (rc == 0)
		rc = (int)SYS(ioctl, fd, PERF_EVENT_IOC_ENABLE, 0);
	if (rc < 0)
		event_ring_close(ring);
	if (fd >= 0)
		SYS(close, fd);
	return rc;
}

static void open_privately(void *argument)
{
	struct opening *opening = argument;

	opening->error = event_ring_open_for(opening->tid, opening->ring, opening->request);
}

int event_ring_open(struct event_ring *ring, const struct event_ring_request *request)
{
	struct opening opening = { ring, request, sys_tid(), 0 };

	private_fds_run_small(open_privately, &opening);
	return opening.error;
}

void event_ring_close(struct event_ring *ring)
{
	void *page = ring->page;

	ring->page = NULL;
	/* A last sample may arrive at any moment, and its handler must not find an unmapped page. */
	atomic_signal_fence(memory_order_seq_cst);
	if (page)
		SYS(munmap, page, ring->bytes);
}

/* Whether the process has CAP_IPC_LOCK. In a container even root usually lacks it. */
static bool may_lock_all(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	SYS(capget, &header, sets);
	return sets[0].effective & CAP_TO_MASK(CAP_IPC_LOCK);
}

/* On top of RLIMIT_MEMLOCK, a user may lock perf_event_mlock_kb for each CPU. Only the CPUs that this process
 * may run on are counted, as the user's other processes need their share. */
uint64_t event_ring_allowance(void)
{
	uint64_t cpus[16] = { 0 }, bytes = 0;
	struct rlimit limit = { 0 };

	SYS(prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit);
	if (limit.rlim_cur == RLIM_INFINITY || may_lock_all())
		return UINT64_MAX;
	SYS(sched_getaffinity, 0, sizeof(cpus), cpus);
	for (size_t i = 0; i < COUNT(cpus); i++)
		bytes += (uint64_t)__builtin_popcountll(cpus[i]) * USUAL_BYTES_PER_CPU;
	return limit.rlim_cur + bytes;
}

static void copy_out(const struct perf_event_mmap_page *page, uint64_t position, void *to, size_t bytes)
{
	const char *data = (const char *)page + page->data_offset;
	size_t offset = position & (page->data_size - 1), before_end = page->data_size - offset;

	before_end = before_end < bytes ? before_end : bytes;
	memcpy(to, data + offset, before_end);
	memcpy((char *)to + before_end, data, bytes - before_end);
}

static void parse(uint64_t type, const uint64_t *word, struct event_sample *sample)
{
	if (type & PERF_SAMPLE_READ) {
		sample->reading = (struct event_reading){ word[0], word[1], word[2] };
		word += 3;
	}
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->chain_length = *word++;
		sample->chain = word;
		word += sample->chain_length;
	}
	if ((type & PERF_SAMPLE_REGS_USER) && *word++ != PERF_SAMPLE_REGS_ABI_NONE) {
		sample->at = arch_perf_position(word);
		word += __builtin_popcountll(arch_perf_registers());
	}
	/* The stack is given as its size, so many bytes, and the number of those bytes that are filled. */
	if ((type & PERF_SAMPLE_STACK_USER) && *word) {
		sample->stack = word + 1;
		sample->stack_bytes = word[1 + *word / sizeof(*word)];
	}
}

bool event_ring_next(struct event_ring *ring, uint64_t *buffer, size_t buffer_bytes,
		     struct event_sample *sample)
{
	struct perf_event_mmap_page *page = ring->page;

	while (page && page->data_tail != __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE)) {
		struct perf_event_header header;

		copy_out(page, page->data_tail, &header, sizeof(header));

		bool fits = header.size - sizeof(header) <= buffer_bytes;
		uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_RELAXED);

		if (head - page->data_tail + header.size >= page->data_size)
			ring->full_at = head;
		ring->was_throttled |= header.type == PERF_RECORD_THROTTLE;
		if (fits)
			copy_out(page, page->data_tail + sizeof(header), buffer,
				 header.size - sizeof(header));
		__atomic_store_n(&page->data_tail, page->data_tail + header.size, __ATOMIC_RELEASE);
		if (header.type == PERF_RECORD_SAMPLE && fits) {
			*sample = (struct event_sample){ .in_kernel = (header.misc &
								       PERF_RECORD_MISC_CPUMODE_MASK) ==
								      PERF_RECORD_MISC_KERNEL };
			parse(ring->sample_type, buffer, sample);
			return true;
		}
		ring->lost += header.type == PERF_RECORD_LOST && fits ? buffer[1]
								      : header.type == PERF_RECORD_SAMPLE;
	}
	return false;
}

bool event_ring_ended_full(const struct event_ring *ring)
{
	return ring->page && ring->full_at &&
	       ring->full_at == __atomic_load_n(&ring->page->data_head, __ATOMIC_RELAXED);
}

static struct event_reading read_page(const volatile struct perf_event_mmap_page *page)
{
	uint32_t version = page->lock;

	atomic_thread_fence(memory_order_acquire);

	/* A nonzero index means that part of the count is in a PMU register on that thread's CPU. */
	struct event_reading reading = { (uint64_t)page->offset, page->time_enabled, page->time_running };
	bool is_whole = !page->index;

	atomic_thread_fence(memory_order_acquire);
	return is_whole && !(version & 1) && version == page->lock ? reading : (struct event_reading){ 0 };
}

struct page_read {
	const struct perf_event_mmap_page *page;
	struct event_reading reading;
};

/* Runs in the short-lived thread, which may start before the thread that waits for it has left its CPU. */
static int retry_read_page(void *argument)
{
	struct page_read *call = argument;

	for (unsigned i = 0; i < READING_TRIES && !(call->reading = read_page(call->page)).enabled_ns; i++)
		SYS(sched_yield);
	return 0;
}

struct event_reading event_ring_reading(const struct event_ring *ring, bool is_own)
{
	struct page_read call = { .page = ring->page };

	if (!call.page)
		return call.reading;
	if (!is_own || !call.page->index)
		return read_page(call.page);

	_Alignas(16) char stack[1 << 10];
	int saved_errno = errno;
	uint64_t mask = sys_block_signals();

	sys_await_thread_exit(sys_clone(retry_read_page, stack + sizeof(stack),
					CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
						CLONE_SYSVSEM | CLONE_VFORK,
					&call));
	sys_restore_signals(mask);
	errno = saved_errno;
	return call.reading;
}
