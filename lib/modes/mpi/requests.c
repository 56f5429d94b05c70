/* requests.c - a note describes each transfer. It is filed under its request until that completes or, if it
 * is persistent, until it is freed. */
#include "lib/modes/mpi/requests.h"

#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/modes/mpi/bytes.h"
#include "lib/modes/mpi/communicators.h"
#include "lib/modes/mpi/ranks.h"
#include "lib/modes/mpi/tracing.h"
#include "lib/record/profiler.h"

/* Messages are numbered as they are posted, which is the order in which MPI matches them. */
static _Atomic uint64_t posted;

/* A call takes the thread's scratch memory away, so that a call from a callback gets its own. */
static void *take_scratch(struct mpi_thread *self, struct mpi_scratch *taken, size_t size)
{
	*taken = self->scratch;
	self->scratch = (struct mpi_scratch){ 0 };
	if (unlikely(taken->size < size)) {
		pages_unmap(taken->memory, taken->size);
		size = round_up(2 * size, SYS_PAGE);
		taken->memory = pages_map_sparse(size);
		taken->size = taken->memory ? size : 0;
	}
	return taken->memory;
}

void mpi_requests_release(const struct mpi_call *call, const struct mpi_transfers *transfers)
{
	if (likely(!transfers->scratch.memory))
		return;
	if (call->self->scratch.memory)
		pages_unmap(call->self->scratch.memory, call->self->scratch.size);
	call->self->scratch = transfers->scratch;
}

static void supply_status(const struct mpi_call *call, enum mpi_role role, void *room)
{
	if (mpi_has(call, role) && *mpi_argument(call, role) == mpi.abi.status_ignore)
		*mpi_argument(call, role) = (uintptr_t)room;
}

/* Returns whether any of the requests is a receive. */
static bool look_up_requests(const struct mpi_call *call, struct mpi_transfers *transfers)
{
	const uintptr_t handles = *mpi_argument(call, ARG_REQUESTS);
	const size_t count =
		mpi_has(call, ARG_REQUEST_COUNT) ? at_least_zero(mpi_int(call, ARG_REQUEST_COUNT)) : 1;
	bool has_receive = false;

	if (!handles || !count)
		return false;
	if (mpi_has(call, ARG_REQUEST_COUNT))
		transfers->items = take_scratch(call->self, &transfers->scratch,
						count * (sizeof(struct mpi_request) + MPI_STATUS_MOST_BYTES));
	if (!transfers->items) {
		profiler_lose(&mpi_profiler, LOSS_NO_MEMORY, 1);
		return false;
	}
	for (struct mpi_request *item = transfers->items; transfers->count < count; item++) {
		item->handle = mpi_handle_at(handles, transfers->count++);
		item->note = mpi_notes_get(HANDLE_REQUEST, item->handle);
		has_receive |= item->note.is_receive;
	}
	return has_receive;
}

void mpi_requests_before(const struct mpi_call *call, struct mpi_transfers *transfers)
{
	const enum mpi_kind kind = call->function->kind;

	transfers->items = &transfers->only;
	transfers->count = 0;
	transfers->scratch.memory = NULL;
	if (kind == KIND_START)
		look_up_requests(call, transfers);
	if (likely(!trace_profiler.is_on))
		return;
	if (kind == KIND_COMPLETE && !look_up_requests(call, transfers))
		return;
	supply_status(call, ARG_STATUS, transfers->status);
	if (transfers->count)
		supply_status(call, ARG_STATUSES, transfers->items + transfers->count);
	if (kind == KIND_RECEIVE && mpi_has(call, ARG_MESSAGE))
		transfers->only.note =
			*mpi_argument(call, ARG_MESSAGE)
				? mpi_notes_swap(HANDLE_MESSAGE, mpi_handle_behind(call, ARG_MESSAGE), NULL)
				: (struct mpi_note){ 0 };
}

/* Both libraries give one handle to all the sends that are complete at once, so a new note may displace one.
 */
static void file_request(const struct mpi_call *call, mpi_handle request, const struct mpi_note *note)
{
	const struct mpi_note earlier = mpi_notes_swap(HANDLE_REQUEST, request, note);

	if (earlier.number && !earlier.is_receive)
		mpi_trace_message(call, TRACE_ISEND_DONE, &earlier);
}

mpi_handle mpi_requests_forget(const struct mpi_call *call)
{
	if (!*mpi_argument(call, ARG_FREED))
		return 0;

	const mpi_handle handle = mpi_handle_behind(call, ARG_FREED);

	if (call->function->kind == KIND_FREE_REQUEST)
		file_request(call, handle, NULL);
	else
		mpi_note_free(handle);
	if (call->function->kind == KIND_FREE_COMM && trace_profiler.is_on)
		mpi_notes_swap(HANDLE_COMM, handle, NULL);
	return handle;
}

static void log_receipt(const struct mpi_call *call, enum trace_message_kind kind, struct mpi_note note,
			uintptr_t status)
{
	const int *fields = (const int *)status + mpi.abi.source_index;
	int is_cancelled = 0;
	int64_t bytes = 0;

	if (!status)
		return;
	if (!note.lacks_status) {
		if (kind == TRACE_IRECV)
			mpi.Test_cancelled((const void *)status, &is_cancelled);
		mpi.Get_elements_x((const void *)status, mpi.abi.byte, &bytes);
		note.peer = fields[0];
		note.tag = fields[1];
		note.bytes = at_least_zero(bytes);
	}
	if (is_cancelled || (note.peer >= 0 && note.tag >= 0))
		mpi_trace_message(call, is_cancelled ? TRACE_CANCELLED : kind, &note);
}

static void complete(const struct mpi_call *call, const struct mpi_request *request, uintptr_t status)
{
	if (!request->note.number)
		return;

	const bool is_news = mpi_notes_complete(request->handle, request->note.number);

	if (request->note.is_receive)
		log_receipt(call, TRACE_IRECV, request->note, status);
	else if (is_news)
		mpi_trace_message(call, TRACE_ISEND_DONE, &request->note);
}

static void after_completion(const struct mpi_call *call, const struct mpi_transfers *transfers)
{
	const enum mpi_role which = mpi_has(call, ARG_INDEX) ? ARG_INDEX : ARG_INDICES;
	const int *indices = mpi_has(call, which) ? (const int *)*mpi_argument(call, which) : NULL;
	const uintptr_t statuses = *mpi_argument(call, mpi_has(call, ARG_STATUS) ? ARG_STATUS : ARG_STATUSES);
	const size_t count = mpi_has(call, ARG_DONE_COUNT)
				     ? at_least_zero(mpi_int_behind(call, ARG_DONE_COUNT))
			     : indices ? 1
				       : transfers->count;

	for (size_t i = 0; i < count; i++) {
		const size_t index = indices ? (size_t)indices[i] : i; /* it may be MPI_UNDEFINED */

		if (index < transfers->count)
			complete(call, &transfers->items[index], statuses + i * mpi.abi.status_bytes);
	}
}

/* Some requests may be gone even so, and their notes must not be taken for those of later ones. */
static void after_failed_completion(const struct mpi_call *call, const struct mpi_transfers *transfers)
{
	for (size_t i = 0; i < transfers->count; i++)
		if (mpi_handle_at(*mpi_argument(call, ARG_REQUESTS), i) != transfers->items[i].handle)
			complete(call, &transfers->items[i], 0);
}

/* Open MPI replaces a request whose last buffered send is still under way. */
static void after_start(const struct mpi_call *call, struct mpi_transfers *transfers)
{
	for (size_t i = 0; i < transfers->count; i++) {
		const mpi_handle handle = mpi_handle_at(*mpi_argument(call, ARG_REQUESTS), i);
		struct mpi_note *note = &transfers->items[i].note;
		const bool is_replaced = handle != transfers->items[i].handle;

		if (is_replaced)
			mpi_notes_swap(HANDLE_REQUEST, transfers->items[i].handle, NULL);
		if (note->comm.members) {
			note->number = ++posted;
			mpi_trace_message(call, note->is_receive ? TRACE_IRECV_POSTED : TRACE_ISEND, note);
		}
		if (is_replaced || note->comm.members)
			mpi_notes_swap(HANDLE_REQUEST, handle, note);
	}
}

static void describe_send(const struct mpi_call *call, struct mpi_note *note)
{
	*note = (struct mpi_note){ .world_peer = -1 };
	note->has_buffer = mpi_bytes_sent(call, &note->bytes);
	if (!note->has_buffer || !mpi_has(call, ARG_DESTINATION))
		return;
	note->world_peer = mpi_ranks_destination(call);
	if (unlikely(trace_profiler.is_on) && call->function->kind == KIND_SEND) {
		note->comm = mpi_comm_of(call);
		note->peer = mpi_int(call, ARG_DESTINATION);
		note->tag = mpi_int(call, ARG_TAG);
	}
}

/* MPICH leaves the status of MPI_Isendrecv() empty, so the arguments stand in for it. */
static struct mpi_note describe_receive(const struct mpi_call *call)
{
	struct mpi_note note = { .peer = mpi_int(call, ARG_SOURCE), .is_receive = true };

	if (note.peer != mpi.abi.proc_null)
		note.comm = mpi_comm_of(call);
	if (call->function->kind == KIND_SEND && mpi_has(call, ARG_NEW_REQUEST)) {
		note.lacks_status = true;
		note.tag = mpi_int(call, ARG_RECEIVE_TAG);
		note.bytes = note.comm.members ? mpi_bytes_receivable(call) : 0;
	}
	return note;
}

/* A matched probe takes the message's place in the order, and leaves the rest to MPI_Mrecv(). */
static void post(const struct mpi_call *call, struct mpi_note note, bool has_request)
{
	if (!note.comm.members)
		return;
	note.number = note.number ?: ++posted;
	if (call->function->kind == KIND_PROBE) {
		mpi_notes_swap(HANDLE_MESSAGE, mpi_handle_behind(call, ARG_MESSAGE), &note);
	} else if (has_request) {
		file_request(call, mpi_handle_behind(call, ARG_NEW_REQUEST), &note);
		mpi_trace_message(call, note.is_receive ? TRACE_IRECV_POSTED : TRACE_ISEND, &note);
	} else if (note.is_receive) {
		log_receipt(call, TRACE_RECV, note, *mpi_argument(call, ARG_STATUS));
	} else {
		mpi_trace_message(call, TRACE_SEND, &note);
	}
}

static void after_post(const struct mpi_call *call, struct mpi_transfers *transfers)
{
	const bool receives = trace_profiler.is_on && mpi_has(call, ARG_SOURCE);
	struct mpi_note *note = &transfers->only.note;

	if (unlikely(trace_profiler.is_on) && call->function->kind == KIND_RECEIVE && !receives)
		post(call, *note, mpi_has(call, ARG_NEW_REQUEST));
	describe_send(call, note);
	if (unlikely(mpi_has(call, ARG_NEW_PERSISTENT))) {
		*note = receives ? describe_receive(call) : *note;
		note->is_persistent = true;
		file_request(call, mpi_handle_behind(call, ARG_NEW_PERSISTENT), note);
		return;
	}
	transfers->count = 1;
	if (unlikely(note->comm.members))
		post(call, *note, mpi_has(call, ARG_NEW_REQUEST) && !receives);
	if (unlikely(receives))
		post(call, describe_receive(call), mpi_has(call, ARG_NEW_REQUEST));
}

void mpi_requests_after(const struct mpi_call *call, struct mpi_transfers *transfers, bool has_failed)
{
	if (call->function->kind == KIND_COMPLETE || unlikely(has_failed)) {
		if (transfers->count && call->function->kind == KIND_COMPLETE &&
		    (has_failed || !mpi_found_nothing(call)))
			(has_failed ? after_failed_completion : after_completion)(call, transfers);
		transfers->count = 0;
	} else if (call->function->kind == KIND_START) {
		after_start(call, transfers);
	} else if (mpi_has(call, ARG_NEW_COMM)) {
		if (trace_profiler.is_on)
			mpi_comm_note_new(call);
	} else if (!mpi_found_nothing(call)) {
		after_post(call, transfers);
	}
}
