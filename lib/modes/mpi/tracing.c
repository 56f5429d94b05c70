/* tracing.c - a call of MPI is a region in the trace, on the same track as the program's own. */
#include "lib/modes/mpi/tracing.h"

#include "lib/modes/mpi/communicators.h"
#include "lib/record/threads.h"

/* The guard of the regions' recorder is the one that protects a thread's track. */
static struct recorder *enter_track(const struct mpi_call *call, enum event_kind kind)
{
	struct recorder *recorder = threads_recorder(call->self->thread, &regions_profiler);

	return recorder_enter(recorder, kind) ? recorder : NULL;
}

/* Ends the calls whose callers lay at or below `sp`. All but the present one were left by longjmp() or an
 * exception. */
static void exit_down_to(struct mpi_thread *self, uintptr_t sp, uint64_t ticks, bool may_resume)
{
	while (self->traced_count && self->traced[self->traced_count - 1].sp <= sp)
		(may_resume ? trace_suspend : trace_exit)(self->thread,
							  self->traced[--self->traced_count].site, ticks);
}

void mpi_trace_enter(struct mpi_call *call, uintptr_t sp)
{
	struct mpi_thread *self = call->self;
	struct recorder *recorder = enter_track(call, EVENT_NEW);

	if (!recorder)
		return;

	const uint32_t site = load_relaxed(&call->function->name.site);

	call->begin_ticks = clock_ticks();
	exit_down_to(self, sp, call->begin_ticks, false);
	call->is_traced = site && self->traced_count < COUNT(self->traced);
	if (call->is_traced) {
		if (!trace_resume(self->thread, site, call->begin_ticks))
			trace_enter(self->thread, site, call->begin_ticks);
		self->traced[self->traced_count++] = (struct mpi_traced_call){ sp, site };
	}
	recorder_leave(recorder);
}

void mpi_trace_exit(const struct mpi_call *call, uintptr_t sp, bool found_nothing)
{
	struct recorder *recorder = call->is_traced ? enter_track(call, EVENT_RELEASE) : NULL;

	if (recorder) {
		exit_down_to(call->self, sp, call->end_ticks, found_nothing);
		recorder_leave(recorder);
	}
}

void mpi_trace_message(const struct mpi_call *call, enum trace_message_kind kind, const struct mpi_note *note)
{
	struct recorder *recorder = call->is_traced ? enter_track(call, EVENT_RELEASE) : NULL;
	struct trace_message message = { kind, .number = note->number };

	if (!recorder)
		return;
	if (kind <= TRACE_IRECV)
		message = (struct trace_message){ kind,
						  note->number,
						  note->comm.members,
						  note->comm.serial,
						  (uint32_t)note->peer,
						  (uint32_t)note->tag,
						  note->bytes };
	if (!message.members || mpi_comm_define(message.members))
		trace_message(call->self->thread, &message,
			      kind == TRACE_SEND || kind == TRACE_ISEND || kind == TRACE_IRECV_POSTED
				      ? call->begin_ticks
				      : call->end_ticks);
	recorder_leave(recorder);
}
