/* streams.c - keeps the balance of each descriptor that a stream works on. */
#include "lib/modes/io/streams.h"

#include "lib/base/lock.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/hook.h"

#define ONE_USER (UINT64_C(1) << 32 | 1)

struct amounts {
	uint64_t read, written;
};

static THREAD_LOCAL struct streams_place place;
static bool sees_requests;

void streams_start(void)
{
	sees_requests = stream_tables_start();
}

/* A locked instruction would be a good part of a call's cost. */
INLINE void add(_Atomic int64_t *balance, int64_t bytes)
{
	if (*single_threaded)
		store_relaxed(balance, load_relaxed(balance) + bytes);
	else
		*balance += bytes;
}

INLINE uint64_t owned(const struct traffic_recorder *recorder, uint32_t record)
{
	return (uint64_t)(uintptr_t)recorder >> 6 << 32 | record;
}

void streams_begin(struct stream_call *call, int fd, enum stream_purpose purpose, struct traffic_name *frame,
		   struct position caller)
{
	const uint32_t file = fd < 0 ? 0 : descriptors_site(fd);

	call->descriptor = descriptors_find(fd);
	if (!call->descriptor)
		return;
	call->outer = (uintptr_t)place.call > (uintptr_t)call ? place : (struct streams_place){ 0 };
	place = (struct streams_place){ call, fd, purpose == STREAM_WRITES, false };
	call->closes = purpose == STREAM_CLOSES;
	call->is_user = !call->closes && sees_requests && !*single_threaded;
	if (call->is_user)
		call->descriptor->users += ONE_USER;
	call->traffic.recorder = NULL;
	if (likely(file))
		traffic_begin(&call->traffic, &io_profiler, caller, frame, file);
}

/* What a stream holds. The buffers of a wide one are passed over, so its bytes go with its requests. */
INLINE struct amounts held_by(const FILE *stream)
{
	enum { IN_BACKUP = 0x100 }; /* after ungetc(), the buffer proper is the "save" area */

	if (!stream || stream->_mode > 0)
		return (struct amounts){ 0 };
	return (struct amounts){ at_least_zero(stream->_IO_read_end - stream->_IO_read_ptr +
					       (stream->_flags & IN_BACKUP
							? stream->_IO_save_end - stream->_IO_save_base
							: 0)),
				 at_least_zero(stream->_IO_write_ptr - stream->_IO_write_base) };
}

/* The buffer tells nothing while another thread is in a call. A call then gets only what it knows of. */
INLINE struct amounts charge(const struct stream_call *call, const FILE *stream, struct amounts known)
{
	struct descriptor *descriptor = call->descriptor;

	if (known.written)
		add(&descriptor->unwritten, (int64_t)known.written);

	const uint64_t users = load_acquire(&descriptor->users);
	const int64_t unread = load_relaxed(&descriptor->unread),
		      unwritten = load_relaxed(&descriptor->unwritten);
	const struct amounts held = held_by(stream);

	atomic_thread_fence(memory_order_acquire);

	const bool is_alone =
		!call->is_user || ((uint32_t)users <= 1 && load_relaxed(&descriptor->users) == users);
	const uint64_t read = is_alone ? at_least_zero(unread - (int64_t)held.read)
				       : smaller(known.read, at_least_zero(unread)),
		       more = is_alone ? at_least_zero((int64_t)held.written - unwritten) : 0;

	if (read)
		add(&descriptor->unread, -(int64_t)read);
	if (more)
		add(&descriptor->unwritten, (int64_t)more);
	if (call->is_user && (uint32_t)users)
		descriptor->users--;
	return (struct amounts){ read, known.written + more };
}

void streams_end(struct stream_call *call, const FILE *stream, uint64_t read, uint64_t written)
{
	if (!call->descriptor)
		return;

	const uint64_t ticks = clock_ticks();
	const struct amounts amounts = call->closes || !sees_requests
					       ? (struct amounts){ 0 }
					       : charge(call, stream, (struct amounts){ read, written });

	place = call->outer;
	if (traffic_end_at(&call->traffic, ticks, 0)) {
		traffic_add(&call->traffic, IO_READ, 0, amounts.read);
		traffic_add(&call->traffic, IO_WRITTEN, 0, amounts.written);
		if (!call->closes &&
		    ((amounts.read | amounts.written) || !load_relaxed(&call->descriptor->last)))
			store_relaxed(&call->descriptor->last,
				      owned(call->traffic.recorder, call->traffic.record));
		traffic_leave(&call->traffic);
	}
}

bool streams_is_in_call(int fd)
{
	return place.fd == fd && (uintptr_t)place.call > arch_sp();
}

bool streams_call_has_request(void)
{
	return place.has_request;
}

/* Enters the recorder if it has the call that the thread is in. A struct stream_call begins with that. */
static struct traffic_recorder *enter_in_call(void)
{
	struct traffic_recorder *self = (struct traffic_recorder *)hook_enter(&io_profiler, EVENT_NEW);

	if (!self || self->open.call == (const struct traffic_call *)place.call)
		return self;
	hook_leave(&self->base);
	return NULL;
}

void streams_note_request(enum io_counter counter, uint64_t bytes)
{
	struct descriptor *descriptor = descriptors_find(place.fd);
	const bool is_flush =
		counter == IO_WRITTEN && !place.writes && load_relaxed(&descriptor->unwritten) > 0;
	const uint64_t last = load_relaxed(&descriptor->last);
	struct traffic_recorder *self = enter_in_call();

	place.has_request = true;
	if (counter == IO_READ)
		add(&descriptor->unread, (int64_t)bytes);
	else
		add(&descriptor->unwritten, -(int64_t)bytes);
	if (!self)
		return;
	traffic_add_to_record(
		self, is_flush && last == owned(self, (uint32_t)last) ? (uint32_t)last : self->open.record,
		counter, 1, 0);
	sizes_add(&self->sizes[counter - 1], bytes);
	hook_leave(&self->base);
}

/* Empties the balances, and returns what no call has been charged yet. */
static struct amounts drain(struct descriptor *descriptor)
{
	const int64_t unwritten = atomic_exchange(&descriptor->unwritten, 0);

	store_relaxed(&descriptor->last, 0);
	if (unwritten > 0)
		log_warning("IO_WRITTEN has bytes that were given to stdio but never reached their file: a "
			    "write failed, "
			    "or the stream was not flushed before the end, an exec or the close of its "
			    "descriptor");
	return (struct amounts){ at_least_zero(atomic_exchange(&descriptor->unread, 0)),
				 at_least_zero(-unwritten) };
}

void streams_note_close(void)
{
	struct descriptor *descriptor = descriptors_find(place.fd);
	const struct amounts rest = drain(descriptor);
	struct traffic_recorder *self = rest.read | rest.written ? enter_in_call() : NULL;

	descriptor->users = 0; /* a thread may have been cancelled in a call */
	if (!self)
		return;
	traffic_add_to_record(self, self->open.record, IO_READ, 0, rest.read);
	traffic_add_to_record(self, self->open.record, IO_WRITTEN, 0, rest.written);
	hook_leave(&self->base);
}

/* Only a record's own thread may add to it, so what is left over goes to a record of its own. */
RARE static void charge_rest(struct descriptor *descriptor, struct position caller)
{
	static struct traffic_name frame = { .text = "close" };
	const struct amounts rest = drain(descriptor);
	struct traffic_call call;

	if ((rest.read | rest.written) && descriptor->site &&
	    traffic_begin(&call, &io_profiler, caller, &frame, descriptor->site) && traffic_end(&call)) {
		traffic_add(&call, IO_TIME, (uint64_t)-1, 0); /* this was no call of the program's */
		traffic_add(&call, IO_READ, 0, rest.read);
		traffic_add(&call, IO_WRITTEN, 0, rest.written);
		traffic_leave(&call);
	}
}

void streams_lose_descriptor(int fd)
{
	struct descriptor *descriptor = descriptors_find(fd);

	if (descriptor && (load_relaxed(&descriptor->unread) || load_relaxed(&descriptor->unwritten)) &&
	    !process_in_vfork_child())
		charge_rest(descriptor, ARCH_CALLER());
}

void streams_review(void)
{
	for (uint64_t fd = 0; fd < descriptors.end; fd++) {
		struct descriptor *descriptor = descriptors_find((int)fd);
		const uint32_t record = descriptor ? (uint32_t)descriptor->last : 0;

		if (!record)
			continue;

		const int64_t unwritten = descriptor->unwritten;
		const struct amounts rest = drain(descriptor);
		struct tally *tallies = profiler_record(&io_profiler, record);

		if (unwritten > 0) /* the program goes on if its exec fails */
			descriptor->unwritten += unwritten;

		if (!(rest.read | rest.written) || recorder_is_paused())
			continue;
		tallies[IO_READ].amount += rest.read;
		tallies[IO_WRITTEN].amount += rest.written;
		axis_note(&io_profiler, record, process_age_ns());
	}
}

/* What has been read before does not count any more. A child that flushes its parent's bytes writes them too.
 */
void streams_reset(bool in_fork)
{
	for (uint64_t fd = 0; fd < descriptors.end; fd++) {
		struct descriptor *descriptor = descriptors_find((int)fd);

		if (descriptor && in_fork)
			*descriptor = (struct descriptor){ 0 };
		else if (descriptor)
			descriptor->unread = 0;
	}
}
